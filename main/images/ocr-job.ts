import type { JobContext } from '../isolate/protocol.ts'
import { recognise } from './ocr.ts'

export function readImageText({ bytes }: { bytes: Uint8Array }, { progress }: JobContext): Promise<string> {
  return recognise(bytes, (fraction) => progress({ done: Math.round(fraction * 100), total: 100 }))
}
