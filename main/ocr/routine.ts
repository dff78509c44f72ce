import type { RoutineContext } from '../isolate/protocol.ts'
import { recognise } from './recognise.ts'

/** Even on a 4K screen, text can be 12 pixels high. */
const MIN_SCALE = 1.5

export function readImageText(
  { bytes }: { bytes: Uint8Array },
  { progress }: RoutineContext,
): Promise<string> {
  return recognise(bytes, (fraction) => progress({ done: Math.round(fraction * 100), total: 100 }), MIN_SCALE)
}
