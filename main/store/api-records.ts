import type { ApiOrigin } from '../../shared/api.ts'
import type { Database } from './database.ts'

/** A call as `/v1/sessions` gives it. A figure is null until the call has reported it. */
export interface ApiCall {
  call_id: string
  step: number
  recorded_at: string
  model: string
  input_tokens: number | null
  cached_tokens: number | null
  output_tokens: number | null
  first_token_ms: number | null
  tokens_per_second: number | null
}

export interface StoredCall {
  origin: ApiOrigin
  /** The id of its session's log. */
  log: string
  prompt: string
  call: ApiCall
}

/** The stored message that ends the longest known start of a history. `depth` counts the messages up to it. */
export interface Match {
  log: string
  frameId: string
  messageId: string
  depth: number
}

const CALL = `calls.id AS call_id, step, recorded_at, model, input AS input_tokens, cached AS cached_tokens,
  output AS output_tokens, first_token_ms, tokens_per_second`
const CALL_EVENTS = `'task-started', 'task-ended', 'turn-started', 'turn-ended', 'engine-ready', 'engine-notice',
  'streamed', 'rewound', 'fresh-start'`

/** What the local API keeps: its calls, and the hashes by which a client's history finds its stored messages. */
export class ApiRecords {
  readonly #db: Database
  readonly #write: (work: () => void) => void

  constructor(db: Database, write: (work: () => void) => void) {
    this.#db = db
    this.#write = write
  }

  /** The calls of every session that is not deleted, oldest first. */
  calls(): StoredCall[] {
    return this.#db
      .prepare<[], ApiCall & { origin: string; log: string; prompt: string }>(
        `SELECT ${CALL}, state ->> 'api' AS origin, session_id AS log, api_prompt AS prompt
         FROM calls INDEXED BY api_calls JOIN sessions ON sessions.id = session_id
         WHERE api_prompt NOT NULL AND NOT state ->> 'deleted' ORDER BY calls.rowid`,
      )
      .all()
      .map(({ origin, log, prompt, ...call }) => ({ origin: JSON.parse(origin), log, prompt, call }))
  }

  call(id: string): ApiCall | undefined {
    return this.#db.prepare<[string], ApiCall>(`SELECT ${CALL} FROM calls WHERE id = ?`).get(id)
  }

  nextStep(log: string): number {
    const next = this.#db.prepare<[string], number | null>(
      'SELECT max(step) + 1 FROM calls WHERE session_id = ?',
    )
    return next.pluck().get(log) ?? 0
  }

  /** `links` has a hash for each message of a history. Among equals it takes the newest, of `preferred` if it can. */
  match(links: string[], preferred: string | null): Match | null {
    const found = this.#db
      .prepare<[string, string | null], Match>(
        `SELECT session_id AS log, frame_id AS frameId, messages.id AS messageId, wanted.key + 1 AS depth
         FROM json_each(?) AS wanted CROSS JOIN messages ON messages.link = wanted.value
         JOIN events USING (seq) JOIN sessions ON sessions.id = session_id
         WHERE NOT state ->> 'deleted' ORDER BY depth DESC, session_id IS ? DESC, seq DESC LIMIT 1`,
      )
      .get(JSON.stringify(links), preferred)
    return found ?? null
  }

  /** Drops all but a log's last `kept` calls, with the messages that only the others had. */
  prune(log: string, kept: number): void {
    const db = this.#db
    const cut = db
      .prepare<[string, number], number>(
        `SELECT seq FROM events WHERE session_id = ? AND type = 'task-ended' ORDER BY seq DESC LIMIT 1 OFFSET ?`,
      )
      .pluck()
      .get(log, kept)
    if (cut === undefined) return
    const old = 'session_id = @log AND seq <= @cut'
    const frames = 'SELECT id FROM frames JOIN events USING (seq) WHERE session_id = @log'
    const statements = [
      `WITH RECURSIVE needed (id) AS (
         SELECT id FROM messages JOIN events USING (seq) WHERE session_id = @log AND seq > @cut
         UNION SELECT state ->> 'headId' FROM sessions WHERE id = @log
         UNION SELECT parent_id FROM messages JOIN needed USING (id))
       DELETE FROM events WHERE ${old} AND (type IN (${CALL_EVENTS})
         OR type = 'message' AND seq NOT IN (SELECT seq FROM messages JOIN needed USING (id)))`,
      `DELETE FROM events WHERE ${old} AND type = 'frame-started'
       AND NOT EXISTS (SELECT 1 FROM frames JOIN messages ON frame_id = frames.id WHERE frames.seq = events.seq)`,
      `DELETE FROM ledger WHERE frame_id IN (${frames}) AND message_id NOT IN (SELECT id FROM messages)`,
      `DELETE FROM passages WHERE ${old} AND seq NOT IN (SELECT seq FROM messages)`,
      `DELETE FROM calls WHERE session_id = @log
       AND step <= (SELECT max(step) FROM calls WHERE session_id = @log) - @kept`,
      'DELETE FROM openings WHERE hash NOT IN (SELECT hash FROM frame_openings)',
    ]
    this.#write(() => {
      for (const sql of statements) db.prepare(sql).run(...(sql.includes('@') ? [{ log, cut, kept }] : []))
    })
  }
}
