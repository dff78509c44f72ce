import type { Message } from '../../../../shared/messages.ts'
import { isPrompt } from '../../../../shared/messages.ts'
import type { StateKind } from './files.ts'

/** A place in a prompt at which the state is saved. */
export interface Stop {
  at: number
  kind: StateKind
}

/**
 * The places that other prompts will share with this one: the opening's end, the place where a child
 * was forked, and, for a state that cannot step back, the start of the last prompt, to which an edit
 * or a retry returns. `starts` has the first token's index for each message.
 */
export function stopsOf(messages: Message[], starts: number[], stepsBack: boolean): Stop[] {
  const forking = messages.findLastIndex(
    (message) => message.role === 'assistant' && message.calls.some((call) => call.arguments.fork === true),
  )
  const prompt = messages.findLastIndex(isPrompt)
  // The notes that lead into a prompt are replaced with it.
  const beforePrompt = messages.findLastIndex(({ role }, index) => index < prompt && role !== 'user')
  const places = [forking, stepsBack ? -1 : beforePrompt].flatMap((index) =>
    index < 0 ? [] : (starts[index + 1] ?? []),
  )
  return [
    { at: starts[0] ?? 0, kind: 'opening' },
    ...[...new Set(places)].sort((a, b) => a - b).map((at): Stop => ({ at, kind: 'checkpoint' })),
  ]
}
