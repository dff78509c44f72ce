import { type Attachment, attachmentsOf } from '../../shared/attachments.ts'
import type { LoggedEvent } from '../../shared/events.ts'
import type { Database } from './database.ts'
import { parseStored } from './faults.ts'

/**
 * - `held`: recorded before its bytes, or by a tool before its result. `pending`: in a composer.
 * - `queued`: with a prompt that waits. `sent`: with a message. `removed`: taken back, and in its grace.
 */
export type ReferenceState = 'held' | 'pending' | 'queued' | 'sent' | 'removed'

/** Who holds which image or document. A holder is a session's id, or the name of a composer that has none yet. */
export class References {
  readonly #db: Database
  readonly #write: (work: () => void) => void

  constructor(db: Database, write: (work: () => void) => void) {
    this.#db = db
    this.#write = write
  }

  /** Oldest first. */
  list(holder: string, ...states: ReferenceState[]): Attachment[] {
    return this.#db
      .prepare<[string, string], string>(
        'SELECT data FROM attachments WHERE holder = ? AND state IN (SELECT value FROM json_each(?)) ORDER BY rowid',
      )
      .pluck()
      .all(holder, JSON.stringify(states))
      .map((data) => parseStored(data))
  }

  set(holder: string, attachment: Attachment, state: ReferenceState, at: number): void {
    this.#write(() => upsert(this.#db, holder, attachment, state, at, null))
  }

  /** Drops one of a holder's references, or all of them, with no grace. */
  forget(holder: string, id: string | null = null): void {
    this.#write(() =>
      this.#db.prepare('DELETE FROM attachments WHERE holder = ? AND id = coalesce(?, id)').run(holder, id),
    )
  }

  /** Gives a fork all that another session had been sent by the time of one of its messages. */
  copy(fork: string, messageId: string): void {
    this.#write(() =>
      this.#db
        .prepare(
          `INSERT OR IGNORE INTO attachments SELECT ?, held.id, hash, state, held.at, 0, held.data
           FROM messages JOIN events USING (seq) JOIN attachments AS held ON holder = session_id
           WHERE messages.id = ? AND state = 'sent' AND held.seq <= messages.seq ORDER BY held.rowid`,
        )
        .run(fork, messageId),
    )
  }

  /** Whether this holder has a reference that was not taken back. */
  holds(holder: string, hash: string): boolean {
    const query = "SELECT 1 FROM attachments WHERE hash = ? AND holder = ? AND state != 'removed'"
    return this.#db.prepare(query).get(hash, holder) !== undefined
  }

  /** Whether any reference names it, one in its grace included. */
  knows(hash: string): boolean {
    return this.#db.prepare('SELECT 1 FROM attachments WHERE hash = ?').get(hash) !== undefined
  }

  hashesOf(holders: string[]): string[] {
    return this.#db
      .prepare<[string], string>(
        'SELECT DISTINCT hash FROM attachments WHERE holder IN (SELECT value FROM json_each(?))',
      )
      .pluck()
      .all(JSON.stringify(holders))
  }

  /** Those of their files that nobody else holds. */
  hashesOnlyOf(holders: string[]): string[] {
    const among = 'IN (SELECT value FROM json_each(@holders))'
    return this.#db
      .prepare<{ holders: string }, string>(
        `SELECT DISTINCT hash FROM attachments AS own WHERE holder ${among} AND NOT EXISTS (
           SELECT 1 FROM attachments WHERE hash = own.hash AND state != 'removed' AND holder NOT ${among})`,
      )
      .pluck()
      .all({ holders: JSON.stringify(holders) })
  }

  /** Drops those that were taken back, or never committed, up to `until`. Returns the time of the oldest that is left. */
  expire(until: number): number | null {
    const lapsing = "FROM attachments WHERE state IN ('held', 'removed')"
    this.#write(() => this.#db.prepare(`DELETE ${lapsing} AND at <= ?`).run(until))
    return this.#db.prepare<[], number | null>(`SELECT min(at) ${lapsing}`).pluck().get() ?? null
  }
}

/** Commits references with the prompt or the message that carries them. Runs in the event's transaction. */
export function indexReferences(
  db: Database,
  session: string,
  seq: number | bigint,
  event: LoggedEvent,
): void {
  if (event.type === 'message')
    for (const attachment of attachmentsOf(event.message))
      upsert(db, session, attachment, 'sent', event.at, seq)
  if (event.type === 'prompt-queued') {
    for (const attachment of event.attachments ?? []) {
      db.prepare("DELETE FROM attachments WHERE id = ? AND state IN ('pending', 'held')").run(attachment.id)
      upsert(db, session, attachment, 'queued', event.at, null)
    }
  }
  if (event.type === 'prompt-cancelled') {
    db.prepare(
      `UPDATE attachments SET state = 'removed', at = @at WHERE holder = @session AND state = 'queued' AND id IN (
         SELECT item.value ->> 'id' FROM events, json_each(events.data, '$.attachments') AS item
         WHERE session_id = @session AND events.type = 'prompt-queued' AND events.data ->> 'promptId' = @promptId)`,
    ).run({ at: event.at, session, promptId: event.promptId })
  }
}

/** One that was sent stays so: its message is in the log for good. */
function upsert(
  db: Database,
  holder: string,
  attachment: Attachment,
  state: ReferenceState,
  at: number,
  seq: number | bigint | null,
): void {
  db.prepare(
    `INSERT INTO attachments VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
     SET state = excluded.state, at = excluded.at, seq = excluded.seq, data = excluded.data WHERE state != 'sent'`,
  ).run(holder, attachment.id, attachment.hash, state, at, seq, JSON.stringify(attachment))
}
