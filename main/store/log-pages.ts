import type { LoggedEvent } from '../../shared/events.ts'
import type { Database } from './database.ts'
import { parseStored } from './faults.ts'

export interface EventRow {
  seq: number
  at: number
  type: string
  data: string
}

/** A stretch of a log that can be folded into a transcript without what came before it. */
interface LogPage {
  events: LoggedEvent[]
  /** Where the page before it ends. Null at the start of the log. */
  earlier: number | null
}

export const toEvent = ({ at, type, data }: EventRow): LoggedEvent => ({ ...parseStored(data), type, at })

/** Leaves out the streamed text that a whole message has since repeated. */
export const NOT_REPEATED =
  "(type != 'streamed' OR NOT EXISTS (SELECT 1 FROM messages WHERE id = data ->> 'messageId'))"
/** Word for word as in the index `latest_events`, or SQLite would not use it. */
const INDEXED_TYPES = "type IN ('frame-started', 'check-started', 'check-ended', 'task-ended', 'fresh-start')"

/** Reads parts of a log, in a time that does not grow with its length. */
export class LogPages {
  readonly #db: Database

  constructor(db: Database) {
    this.#db = db
  }

  /**
   * At least `messages` messages, up to `end` or to the log's end. It starts at a reply, so that no call is
   * parted from its result, and early enough to hold all that its rewinds and their undos reach back to.
   */
  before(sessionId: string, end: number | null, messages: number): LogPage {
    const newestFirst = this.#db
      .prepare<[string, number], EventRow>(
        `SELECT seq, at, type, data FROM events WHERE session_id = ? AND seq < ?
         AND ${NOT_REPEATED} ORDER BY seq DESC`,
      )
      .iterate(sessionId, end ?? Number.MAX_SAFE_INTEGER)
    const events: LoggedEvent[] = []
    const awaited = new Set<string>()
    let count = 0
    for (const row of newestFirst) {
      const event = toEvent(row)
      events.push(event)
      if (event.type === 'rewind-undone') awaited.add(event.undoId)
      if (event.type === 'files-restored' && event.by !== 'undo') awaited.delete(event.undoId)
      if (event.type === 'rewound') awaited.add(event.from).delete(event.undoId ?? '')
      if (event.type !== 'message') continue
      awaited.delete(event.message.id)
      if (!event.carried && ++count >= messages && awaited.size === 0 && event.message.role === 'assistant')
        return { events: events.reverse(), earlier: row.seq }
    }
    return { events: events.reverse(), earlier: null }
  }

  /** The last event of each type that the inspector's facts come from, in the log's order. */
  latest(sessionId: string): LoggedEvent[] {
    return this.#db
      .prepare<[string, string], EventRow>(
        `SELECT seq, at, type, data FROM events WHERE seq IN (
           SELECT (SELECT max(seq) FROM events WHERE session_id = ? AND type = wanted.value AND ${INDEXED_TYPES})
           FROM json_each('["frame-started", "check-started", "check-ended", "task-ended", "fresh-start"]') AS wanted
           UNION SELECT max(seq) FROM events INDEXED BY endpoint_events
           WHERE session_id = ? AND type = 'engine-ready' AND data ->> 'endpoint')
         ORDER BY seq`,
      )
      .all(sessionId, sessionId)
      .map(toEvent)
  }

  /** What was logged after `seq`, less the streamed text, and where that ends. */
  since(sessionId: string, seq: number): { events: LoggedEvent[]; end: number } {
    const rows = this.#db
      .prepare<[string, number], EventRow>(
        "SELECT seq, at, type, data FROM events WHERE session_id = ? AND seq > ? AND type != 'streamed' ORDER BY seq",
      )
      .all(sessionId, seq)
    return { events: rows.map(toEvent), end: rows.at(-1)?.seq ?? seq }
  }
}
