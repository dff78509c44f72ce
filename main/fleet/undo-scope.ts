/** What a rewind, a revert or the undo of either takes back. */
import { FlotillaError } from '../../shared/errors.ts'
import type { LoggedEvent } from '../../shared/events.ts'
import type { UserMessage } from '../../shared/messages.ts'
import type { ConversationPlace, UndoTarget } from '../../shared/review.ts'
import { applyToSession } from '../../shared/session-fold.ts'
import { EMPTY_SESSION } from '../../shared/session-state.ts'
import type { TranscriptItem } from '../../shared/transcript.ts'
import type { FileEvent } from '../store/file-events.ts'
import { findPrompt } from './branching.ts'
import type { Session } from './session.ts'
import { itemsFrom } from './session-view.ts'

export interface UndoScope {
  /** Those whose changes are taken back. */
  events: FileEvent[]
  /** The position of the prompt, for a rewind. */
  since?: number
  /** The prompt that leaves the conversation, or for an undo comes back to it. */
  prompt: Pick<UserMessage, 'id' | 'text' | 'attachments'> | null
  /** How many prompts leave. */
  prompts: number
  /** Where an undo puts the conversation. */
  place: ConversationPlace | null
}

export function scopeOf(session: Session, target: UndoTarget): UndoScope {
  const all = session.changes.events()
  if (target.kind === 'file') {
    const events = all.map((event) => ({
      ...event,
      gap: undefined,
      changes: event.changes.filter(({ path }) => path === target.path),
    }))
    return { events, prompt: null, prompts: 0, place: null }
  }

  if (target.kind === 'prompt') {
    const prompt = findPrompt(session, target.messageId, 'rewind')
    const start = session.host.store.files.positionOf(prompt.id)
    const prompts = promptsIn(itemsFrom(session, prompt.id))
    return {
      events: all.filter(({ position }) => position >= start),
      since: start,
      prompt,
      prompts,
      place: null,
    }
  }

  const items = itemsFrom(session, target.undoId)
  const [row] = items
  if (row?.kind !== 'rewind')
    throw new FlotillaError('input', 'That has been undone already, or has left the conversation.')
  const events = all.filter((event) => event.type === 'files-restored' && event.undoId === target.undoId)
  const prompt = row.cut.find((item) => item.kind === 'prompt')
  if (prompt === undefined) return { events, prompt: null, prompts: 0, place: null }
  if (items.some(({ kind }) => kind === 'fresh-start'))
    throw new FlotillaError('input', 'That rewind belongs to a conversation before a fresh start.')
  const place = placeBefore(session.log.events(), target.undoId)
  return {
    events,
    prompt: { id: prompt.key, text: prompt.text, attachments: prompt.attachments },
    prompts: promptsIn(items),
    place,
  }
}

function promptsIn(items: readonly TranscriptItem[]): number {
  return items.filter(({ kind }) => kind === 'prompt').length
}

function placeBefore(log: LoggedEvent[], undoId: string): ConversationPlace {
  const end = log.findIndex((event) => event.type === 'rewound' && event.undoId === undoId)
  const { frameId, headId, task, contextTokens, contextParts, bucket, deadlineTold, reports } = log
    .slice(0, end)
    .reduce(applyToSession, EMPTY_SESSION)
  return { frameId, headId, task, contextTokens, contextParts, bucket, deadlineTold, reports }
}
