import type { LineComment, PathChange, ReviewEvent } from '../../shared/review.ts'
import type { Database } from './database.ts'
import { parseStored } from './faults.ts'

/** An event that changed files. `position` is its place among the messages of every session. */
export type FileEvent = Extract<ReviewEvent, { changes: PathChange[] }> & { at: number; position: number }

const OF_SESSIONS = `events.type IN ('files-changed', 'files-restored')
  AND events.session_id IN (SELECT value FROM json_each(?))`

/** What the log says of files, and the comments on them that have not been sent. */
export class FileEvents {
  readonly #db: Database
  readonly #write: (work: () => void) => void

  constructor(db: Database, write: (work: () => void) => void) {
    this.#db = db
    this.#write = write
  }

  /** Oldest first. */
  of(sessionIds: string[]): FileEvent[] {
    return this.#db
      .prepare<[string], { type: string; at: number; data: string; position: number }>(
        `SELECT type, events.at, data, coalesce(messages.seq, events.seq) AS position
         FROM events LEFT JOIN messages ON messages.id = data ->> 'cause'
         WHERE ${OF_SESSIONS} ORDER BY events.seq`,
      )
      .all(JSON.stringify(sessionIds))
      .map(({ data, ...rest }) => ({ ...parseStored(data), ...rest }))
  }

  positionOf(messageId: string): number {
    return (
      this.#db.prepare<[string], number>('SELECT seq FROM messages WHERE id = ?').pluck().get(messageId) ?? 0
    )
  }

  comments(sessionId: string): LineComment[] {
    const stored = this.#db.prepare<[string], string>('SELECT comments FROM sessions WHERE id = ?').pluck()
    return parseStored(stored.get(sessionId) ?? '[]')
  }

  saveComments(sessionId: string, comments: LineComment[]): void {
    this.#write(() =>
      this.#db
        .prepare('UPDATE sessions SET comments = ? WHERE id = ?')
        .run(JSON.stringify(comments), sessionId),
    )
  }
}
