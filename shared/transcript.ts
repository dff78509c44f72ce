/** Folds a session's events into the items that the window and `flotilla show` draw. */

import type { Attachment } from './attachments.ts'
import type { Given } from './briefing.ts'
import { type LoggedEvent, type Outcome, payloadOf } from './events.ts'
import type { HookDeed } from './hooks.ts'
import type { CheckRun } from './limits.ts'
import type { Message, ToolCall, ToolResult } from './messages.ts'
import { type Note, noteIn } from './notes.ts'
import { describeOutcome, isClean } from './outcome.ts'
import { type RewindRow, withRewind } from './transcript-rewinds.ts'
import type { Reading } from './vision.ts'

export type TranscriptItem = { key: string } & (
  | {
      kind: 'prompt'
      messageId: string
      text: string
      at: number
      reminder?: 'user' | 'model'
      attachments?: Attachment[]
    }
  | { kind: 'user-note'; text: string }
  | { kind: 'report'; messageId: string; child: string | null; text: string }
  /** What stands above it is an earlier conversation. */
  | { kind: 'fresh-start'; at: number }
  | RewindRow
  | ({ kind: 'hook' } & HookDeed)
  /** What the kernel told the model. */
  | { kind: 'note'; text: string; keepWorking?: true; given?: Given }
  /** What the model was given of an image. */
  | ({ kind: 'reading'; text: string } & Reading)
  /** What the engine told the user. */
  | { kind: 'notice'; text: string }
  | { kind: 'thought'; text: string; streaming: boolean; ms: number | null }
  | { kind: 'text'; messageId: string; text: string; streaming: boolean }
  | { kind: 'tool'; messageId: string; call: ToolCall; started: boolean; result: ToolResult | null }
  /** One run of the done check. `run` is null while it runs. */
  | { kind: 'check'; command: string; run: CheckRun | null }
  /** From here on, the model knows what stands above by this summary. */
  | ({ kind: 'compaction' } & Omit<Extract<LoggedEvent, { type: 'compacted' }>, 'type' | 'at'>)
  /** The end of a task that did not complete, or completed under a limit or with its check unmet. */
  | { kind: 'outcome'; outcome: Outcome }
)

type Items = readonly TranscriptItem[]
type ToolItem = Extract<TranscriptItem, { kind: 'tool' }>

/** A window has the end of a transcript, and fetches what is earlier a page at a time. */
export interface TranscriptPage {
  items: Items
  /** Where in the log the page before it ends. Null if there is none. */
  earlier: number | null
}

export const PAGE_MESSAGES = 60

/** Items that the event leaves alone keep their identity, so a view can skip them. */
export function applyToTranscript(items: Items, event: LoggedEvent): Items {
  switch (event.type) {
    case 'streamed':
      return withStreamed(items, event)
    case 'message':
      return event.carried ? items : withMessage(items, event.message, event.at, event.thoughtMs ?? null)
    case 'check-started':
      return [...items, { key: event.checkId, kind: 'check', command: event.command, run: null }]
    case 'check-ended': {
      const { checkId, ...run } = payloadOf(event)
      return items.map((item) => (item.key === checkId && item.kind === 'check' ? { ...item, run } : item))
    }
    case 'compacted':
      return [...items, { key: keyFor(items, event), kind: 'compaction', ...payloadOf(event) }]
    case 'hook-acted':
      return withDeed(items, event)
    case 'tool-started':
      return withTool(items, event.callId, { started: true })
    case 'fresh-start':
      return [...items, { key: keyFor(items, event), kind: 'fresh-start', at: event.at }]
    case 'engine-notice': {
      // Each task is told, and once is enough for a reader.
      const told = items.some((item) => item.kind === 'notice' && item.text === event.text)
      return told ? items : [...items, { key: keyFor(items, event), kind: 'notice', text: event.text }]
    }
    case 'rewound':
    case 'files-restored':
    case 'rewind-undone':
      return withRewind(items, event)
    case 'task-ended': {
      const outcome = payloadOf(event)
      if (isClean(outcome)) return items
      if (event.compaction) {
        const why = outcome.outcome === 'cancelled' ? 'You stopped it.' : describeOutcome(outcome)
        const text = `The conversation was not compacted. ${why}`
        return [...items, { key: keyFor(items, event), kind: 'notice', text }]
      }
      // Only the app's death leaves a check open.
      const last = items.at(-1)
      const stopped = { status: 'stopped', exitCode: null, output: '', ms: 0 } as const
      const closed =
        last?.kind === 'check' && last.run === null ? items.with(-1, { ...last, run: stopped }) : items
      return [...closed, { key: keyFor(items, event), kind: 'outcome', outcome }]
    }
    default:
      return items
  }
}

/** For an item with no id. Its place alone would not do, since each page counts from 0. */
function keyFor(items: Items, { type, at }: LoggedEvent): string {
  return `${type}:${at}:${items.length}`
}

function withStreamed(items: Items, event: Extract<LoggedEvent, { type: 'streamed' }>): Items {
  const key = `${event.messageId}:${event.channel}`
  const last = items.at(-1)
  // A reply has at most a thought and a text, so its items are among the last two.
  const index = items.length - (last?.key === key ? 1 : 2)
  const item = items[index]
  if (item?.key === key && 'streaming' in item)
    return items.with(index, { ...item, text: item.text + event.text })
  const settled =
    last?.kind === 'thought' && last.streaming ? items.with(-1, { ...last, streaming: false }) : items
  const fresh = { key, text: event.text, streaming: true }
  return [
    ...settled,
    event.channel === 'text'
      ? { ...fresh, kind: 'text', messageId: event.messageId }
      : { ...fresh, kind: 'thought', ms: null },
  ]
}

function withMessage(items: Items, message: Message, at: number, thoughtMs: number | null): Items {
  if (message.role === 'user') {
    const { id: key, text, source, child = null } = message
    // The check's or the hook's own row shows what the model was told.
    if (message.about === 'check' || message.about === 'hook') return items
    if (message.about === 'keep-working') return [...items, { key, kind: 'note', text, keepWorking: true }]
    if (message.reading) return [...items, { key, kind: 'reading', text, ...message.reading }]
    if (message.given) return [...items, { key, kind: 'note', text, given: message.given }]
    if (source === 'note') return [...items, { key, kind: 'note', text }]
    if (source === 'background') return [...items, { key, kind: 'user-note', text: noteIn(text) }]
    const common = { key, messageId: key, text }
    return [
      ...items,
      source === 'prompt'
        ? { ...common, kind: 'prompt', at, reminder: message.reminder, attachments: message.attachments }
        : { ...common, kind: 'report', child },
    ]
  }
  if (message.role === 'tool') {
    const { id: _id, role: _role, name: _name, callId, ...result } = message
    return withTool(items, callId, { result })
  }
  const next = items.slice()
  while (next.at(-1)?.key.startsWith(`${message.id}:`)) next.pop()
  const { id, thought, text } = message
  if (thought)
    next.push({ key: `${id}:thought`, kind: 'thought', text: thought, streaming: false, ms: thoughtMs })
  if (text) next.push({ key: `${id}:text`, kind: 'text', messageId: id, text, streaming: false })
  for (const call of message.calls)
    next.push({ key: call.id, kind: 'tool', messageId: id, call, started: false, result: null })
  return next
}

/** It goes above a reply that is still streaming, whose items have to stay the last. */
function withDeed(items: Items, event: Extract<LoggedEvent, { type: 'hook-acted' }>): Items {
  const last = items.at(-1)
  const reply = last && 'streaming' in last && last.streaming ? last.key.replace(/\w+$/, '') : null
  const index = items.findLastIndex(({ key }) => reply === null || !key.startsWith(reply)) + 1
  return items.toSpliced(index, 0, { key: keyFor(items, event), kind: 'hook', ...payloadOf(event) })
}

function withTool(items: Items, callId: string, change: Partial<ToolItem>): Items {
  const index = items.findLastIndex((item) => item.key === callId)
  const item = items[index]
  return item?.kind === 'tool' ? items.with(index, { ...item, ...change }) : items
}

/** Such a row after an outcome begins no other task, so the outcome's steps still hold. */
export function isUpkeep(item: TranscriptItem | undefined): boolean {
  return item?.kind === 'compaction' || item?.kind === 'notice'
}

/** Notes that wait are in no conversation yet, and are drawn after it. */
export function waitingItems(notes: Note[]): TranscriptItem[] {
  return notes.map(({ noteId, text }) => ({ key: noteId, kind: 'user-note', text }))
}
