/** Starts a new frame from a summary, the task's own words and the latest turns. */
import { randomUUID } from 'node:crypto'
import { FlotillaError } from '../../shared/errors.ts'
import type { Message } from '../../shared/messages.ts'
import { type PromptSize, windowFull } from '../engine/engine.ts'
import { chooseCarried, givenIn, requestOf, requestReadingsIn } from './carried.ts'
import { measure } from './measure.ts'
import { summaryNote } from './notes.ts'
import { askForSummary, listSteps } from './summary.ts'
import type { TaskContext } from './task-context.ts'
import type { Room } from './window.ts'

const MAX_SUMMARY_TOKENS = 1_024

/**
 * The shares of the free room that the summary and the latest turns may take, first at ease and then
 * tightly. More than half is left either way, so that one compaction is not followed by the next.
 */
const ATTEMPTS = [
  { summary: 0.15, latest: 0.3 },
  { summary: 0.08, latest: 0.1 },
]

/** Returns the new prompt's size. Unless it succeeds, the conversation stays as it was. */
export async function compact(
  context: TaskContext,
  room: Room,
  before: PromptSize,
  { thinking, manual }: { thinking: boolean; manual: boolean },
): Promise<PromptSize> {
  const { conversation } = context
  const { messages } = conversation
  // A reading can be clipped, so its words are no part of the least.
  const readings = requestReadingsIn(messages).map((note) => ({ ...note, text: '' }))
  const request = [...givenIn(messages), ...requestOf(messages), ...readings]
  const least = await measure(context, { frame: conversation.frame, messages: request }, thinking)
  const free = room.budget - least.tokens
  if (free < 0) throw windowFull(least.tokens, room.window - room.budget, room.window)
  const summaryRoom = (share: number): number => Math.floor(Math.min(free * share, MAX_SUMMARY_TOKENS))

  context.progress({ phase: 'compacting' })
  const written = await askForSummary(context, room, summaryRoom(ATTEMPTS[0]?.summary ?? 0))
  for (const [attempt, shares] of ATTEMPTS.entries()) {
    const own = attempt === 0 ? written : null
    const { carried, left } = chooseCarried(messages, before.messages, {
      // Asked for by hand, it should free room even where the latest turns are all there is.
      maxTokens: Math.min(free, manual ? before.tokens - least.tokens : free) * shares.latest,
      mustFit: free * (attempt === 0 ? 0.6 : 0.4),
    })
    const unseen = own ? left.filter((message) => messages.indexOf(message) >= own.covers) : left
    const summary = [own?.text, listSteps(unseen, summaryRoom(own ? shares.summary / 2 : shares.summary))]
      .filter(Boolean)
      .join('\n')
    const note: Message = {
      id: '',
      role: 'user',
      source: 'note',
      about: 'summary',
      text: summaryNote(summary, messages),
    }
    const frame = { ...conversation.frame, id: randomUUID() }
    const seed = [note, ...carried].map((message) => ({ ...message, id: randomUUID() }))
    const after = await measure(context, { frame, messages: seed }, thinking)
    if (after.tokens > room.budget || after.tokens >= before.tokens) continue
    const by = own ? 'model' : 'flotilla'
    conversation.restart(
      { type: 'compacted', summary, by, manual, before: before.tokens, after: after.tokens },
      frame,
      seed,
    )
    return after
  }
  if (manual && before.tokens <= room.budget) {
    context.record({
      type: 'engine-notice',
      text: 'The conversation is too short for a summary to free any room.',
    })
    return before
  }
  throw new FlotillaError(
    'context',
    `The window is full, and two compactions freed no room: the request and the tools alone take ${least.tokens} of ${room.budget} tokens. Make a fresh start, or set a larger window.`,
  )
}
