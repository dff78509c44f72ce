/** Folds a session's events into the record of its model calls, with the cause of every break in their reuse. */
import type { CallSource, LoggedEvent, Usage } from './events.ts'
import type { Frame } from './messages.ts'

/** `opening`: the system prompt or the tools changed. `fresh-start`: they did not, and were still read again. */
export type BreakCause = 'opening' | 'fresh-start' | 'compaction' | 'model' | 'edited' | 'evicted'

/** A figure that nobody reported is null. */
export interface CallRecord {
  id: string
  /** From 0, and never reused. */
  step: number
  at: number
  source: CallSource
  model: string
  endpoint: boolean
  running: boolean
  input: number | null
  cached: number | null
  output: number | null
  firstTokenMs: number | null
  tokensPerSecond: number | null
  /** The part of the input that an earlier call had evaluated. Null where that is at most the opening. */
  reusable: number | null
  /** Why it reused less than it could have, if it did. */
  cause: BreakCause | null
  /** An endpoint claimed more cached tokens than it could have had. */
  overclaimed: boolean
}

/** What a call left evaluated. `whole` is false once a later call has read an unknown amount more. */
interface Evaluated {
  model: string
  tokens: number
  whole: boolean
}

/** A message of the current branch, with the last call that reached it. */
interface Link {
  messageId: string
  evaluated: Evaluated | null
  parent: Link | null
}

export interface CallLog {
  records: readonly CallRecord[]
  endpoint: boolean
  head: Link | null
  frame: Frame | null
  /** The frame and model of the last task's call that reported usage. */
  last: { frame: Frame | null; model: string } | null
  /** The conversation has gone back since that call. */
  rewound: boolean
  /** It has been compacted since that call. */
  compacted: boolean
  /** As it was before each rewind that can be undone. */
  beforeRewind: Readonly<Record<string, CallLog>>
}

export const NO_CALLS: CallLog = {
  records: [],
  endpoint: false,
  head: null,
  frame: null,
  last: null,
  rewound: false,
  compacted: false,
  beforeRewind: {},
}

/** The last token of a reply that was cut or stopped was sampled, and never evaluated. */
const LOCAL_SLACK = 1
/** A server may keep only whole blocks, and may tokenise a reply differently when it reads it back. */
const ENDPOINT_SLACK = 16

/** Returns the same object when the event changes nothing. */
export function applyToCalls(log: CallLog, event: LoggedEvent): CallLog {
  switch (event.type) {
    case 'engine-ready':
      return { ...log, endpoint: event.endpoint === true }
    case 'frame-started':
      return { ...log, frame: event.frame, head: null }
    case 'compacted':
      return { ...log, compacted: true }
    case 'message':
      return {
        ...log,
        head: { messageId: event.message.id, evaluated: log.head?.evaluated ?? null, parent: log.head },
      }
    case 'rewound': {
      let { head } = log
      while (head !== null && head.messageId !== event.headId) head = head.parent
      const beforeRewind = { ...log.beforeRewind, ...(event.undoId && { [event.undoId]: log }) }
      return { ...log, head, rewound: true, beforeRewind }
    }
    case 'rewind-undone': {
      const before = log.beforeRewind[event.undoId]
      if (before === undefined) return log
      return {
        ...log,
        head: before.head,
        frame: before.frame,
        rewound: before.rewound || before.last !== log.last,
      }
    }
    case 'turn-started':
      return { ...log, records: [...log.records, started(log, event)] }
    case 'turn-ended':
      return ended(log, event)
    case 'task-ended': {
      // Only the app's death leaves a call open.
      const open = log.records.at(-1)
      if (!open?.running) return log
      return { ...unreported(log), records: log.records.with(-1, { ...open, running: false }) }
    }
    default:
      return log
  }
}

function started(
  { records, endpoint }: CallLog,
  { replyId, at, source, model, api }: LoggedEvent & { type: 'turn-started' },
): CallRecord {
  const figures = { input: null, cached: null, output: null, firstTokenMs: null, tokensPerSecond: null }
  const verdict = { reusable: null, cause: null, overclaimed: false }
  return {
    id: replyId,
    step: api?.step ?? records.length,
    at,
    source,
    model,
    endpoint,
    running: true,
    ...figures,
    ...verdict,
  }
}

function ended(log: CallLog, event: LoggedEvent & { type: 'turn-ended' }): CallLog {
  const { usage, model, firstTokenMs, tokensPerSecond } = event
  const begun = log.records.findLast(({ id }) => id === event.replyId)
  if (begun === undefined) return log
  const inTask = event.source === 'task'
  const records = log.records.with(log.records.lastIndexOf(begun), {
    ...begun,
    running: false,
    firstTokenMs,
    tokensPerSecond,
    ...(usage && { input: usage.input, cached: usage.cached, output: usage.output }),
    ...(usage && inTask && judge(log, model, usage)),
  })
  if (!inTask) return { ...log, records }
  if (usage === null) return { ...unreported(log), records }
  const evaluated = { model, tokens: usage.input + usage.output, whole: true }
  const head = log.head && { ...log.head, evaluated }
  return { ...log, records, head, last: { frame: log.frame, model }, rewound: false, compacted: false }
}

function unreported(log: CallLog): CallLog {
  const { head } = log
  return head?.evaluated ? { ...log, head: { ...head, evaluated: { ...head.evaluated, whole: false } } } : log
}

function judge(
  log: CallLog,
  model: string,
  { input, cached }: Usage,
): Pick<CallRecord, 'reusable' | 'cause' | 'overclaimed'> {
  const before = log.head?.evaluated ?? null
  // A prompt's last token is always evaluated, since the reply is sampled from it.
  const reusable = before && Math.max(0, Math.min(before.tokens, input - 1))
  if (cached === null) return { reusable, cause: null, overclaimed: false }
  const slack = log.endpoint ? ENDPOINT_SLACK : LOCAL_SLACK
  // Other sessions share the opening, and an edit's old branch shares an unknown part of the new one.
  const most = before?.whole && before.model === model && !log.rewound ? before.tokens + slack : input
  const overclaimed = log.endpoint && cached > Math.min(most, input)
  if (before === null || reusable === null)
    return { reusable, cause: openingCause(log, model, input, cached, slack), overclaimed }
  if (cached >= reusable - slack) return { reusable, cause: null, overclaimed }
  return { reusable, cause: causeOf(log, before.model !== model), overclaimed }
}

/** Only the opening could have been reused, and the log does not have its length. A session's first call owes nothing. */
function openingCause(
  log: CallLog,
  model: string,
  input: number,
  cached: number,
  slack: number,
): BreakCause | null {
  const { last, frame } = log
  if (last === null) return null
  if (log.compacted) return 'compaction'
  const openingOf = (of: Frame | null): string => JSON.stringify([of?.system, of?.tools])
  // A changed opening keeps its first lines at best, unless another session had it ready.
  if (openingOf(last.frame) !== openingOf(frame)) return cached < input / 2 ? 'opening' : null
  if (cached > slack) return null
  return last.model === model && last.frame !== frame ? 'fresh-start' : causeOf(log, last.model !== model)
}

function causeOf({ rewound }: CallLog, otherModel: boolean): BreakCause {
  if (otherModel) return 'model'
  return rewound ? 'edited' : 'evicted'
}
