/** Keeps the next prompt inside the budget, and tells the model how full that is. */
import type { SessionEvent } from '../../shared/events.ts'
import type { ContextParts } from '../../shared/limits.ts'
import type { Message } from '../../shared/messages.ts'
import type { PromptSize } from '../engine/engine.ts'
import { compact } from './compaction.ts'
import { measure } from './measure.ts'
import { bucketNote } from './notes.ts'
import type { TaskContext } from './task-context.ts'
import type { Room } from './window.ts'

const BUCKETS = [80, 60, 40, 20]

/** Compacts if it must or is told to, and returns the size of the prompt as it then stands. */
export async function fitContext(
  context: TaskContext,
  room: Room,
  { thinking, force }: { thinking: boolean; force: 'manual' | 'refused' | null },
): Promise<number> {
  const { conversation, bounds, settings, record } = context
  let size = await measure(context, conversation, thinking)
  let last = bounds.bucket()
  for (let compacts = force !== null; ; compacts = false) {
    if (compacts || size.tokens > room.budget) {
      size = await compact(context, room, size, { thinking, manual: force === 'manual' })
    }
    const percent = Math.floor((size.tokens / room.budget) * 100)
    const bucket = BUCKETS.find((floor) => percent >= floor) ?? 0
    const parts = partsOf(size, conversation.messages)
    const measured: SessionEvent = {
      type: 'context-measured',
      tokens: size.tokens,
      by: size.by,
      parts,
      bucket,
    }
    // An untrained model would follow the advice instead of a request that it has not yet begun.
    const early = room.untrained && conversation.messages.every(({ role }) => role === 'user')
    const note = settings.context_lines && !early && bucket > last ? bucketNote(bucket, percent) : null
    // A line that would itself call for a compaction is not worth its room.
    if (note === null || size.tokens + note.length / 2 > room.budget) {
      record(measured)
      return size.tokens
    }
    conversation.addWith(measured, [{ source: 'note', text: note }])
    last = 100
    size = await measure(context, conversation, thinking)
  }
}

/** An endpoint's total is partly its own count, so the guessed parts are scaled to it. */
function partsOf({ tokens, by, opening, messages: sizes }: PromptSize, messages: Message[]): ContextParts {
  const parts: ContextParts = { opening, instructions: 0, prompts: 0, replies: 0, results: 0, notes: 0 }
  for (const [index, message] of messages.entries()) parts[partOf(message)] += sizes[index] ?? 0
  if (by === 'actual') return parts
  const scale =
    tokens /
    Math.max(
      1,
      sizes.reduce((sum, size) => sum + size, opening),
    )
  for (const part of Object.keys(parts) as (keyof ContextParts)[])
    parts[part] = Math.round(parts[part] * scale)
  return parts
}

function partOf(message: Message): keyof ContextParts {
  if (message.role === 'user' && message.given) return 'instructions'
  if (message.role === 'user') return message.source === 'prompt' ? 'prompts' : 'notes'
  return message.role === 'tool' ? 'results' : 'replies'
}
