/** When a session's queue is full, and when it waits for the user. */
import { FlotillaError } from '../../shared/errors.ts'
import type { Prompt } from '../../shared/events.ts'
import { MAX_PROMPT_CHARS } from '../../shared/input-limits.ts'
import type { SessionState } from '../../shared/session-state.ts'
import { formatNumber } from '../../shared/wording.ts'

const MAX_PROMPTS = 100
/** The queue is part of the state that is stored with every event. */
const MAX_CHARS = 2 * MAX_PROMPT_CHARS

export function checkRoom(queue: readonly Prompt[], text: string): void {
  const chars = queue.reduce((sum, prompt) => sum + prompt.text.length, text.length)
  if (queue.length < MAX_PROMPTS && chars <= MAX_CHARS) return
  throw new FlotillaError(
    'input',
    `The queue is full: it holds ${MAX_PROMPTS} prompts, or ${formatNumber(MAX_CHARS)} characters. Wait for one to start, or cancel one.`,
  )
}

/**
 * Without its folder or its model, every queued prompt would fail in turn and have to be typed again.
 * A parent, or a command line, is waiting for an outcome and gets one.
 */
export function isQueueHeld({ task, parent, queue }: SessionState): boolean {
  const outcome = task?.outcome
  const lacking = outcome?.outcome === 'failed' && ['folder', 'model'].includes(outcome.error.kind)
  return lacking && parent === null && queue.every(({ settings }) => settings === undefined)
}
