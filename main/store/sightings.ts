import { deflateSync, inflateSync } from 'node:zlib'
import type { LoggedEvent } from '../../shared/events.ts'
import type { Sighting } from '../../shared/messages.ts'
import type { Database } from './database.ts'

/** The sightings are in the session's tool results. The texts are kept beside the log, by their hash. */
export interface SeenFiles {
  /** The hashes that the file may have without being news, the last one seen first. Empty if it was never seen. */
  hashes(path: string): Sighting['hash'][]
  text(hash: string): string | null
  keep(hash: string, text: string): void
}

/** Runs in the event's transaction. A fork copies messages, and so gets the sightings up to where it begins. */
export function indexSighting(
  db: Database,
  sessionId: string,
  seq: number | bigint,
  event: LoggedEvent,
): void {
  if (event.type === 'message' && event.message.role !== 'assistant') {
    for (const { path, hash, wrote } of [event.message.seen ?? []].flat())
      db.prepare('INSERT OR IGNORE INTO sightings VALUES (?, ?, ?, ?, ?, 0)').run(
        seq,
        sessionId,
        path,
        hash,
        Number(wrote === true),
      )
  } else if (event.type === 'rewound') {
    db.prepare(
      `UPDATE sightings SET rewound = ?
       WHERE session_id = ? AND NOT rewound AND seq >= (SELECT seq FROM messages WHERE id = ?)`,
    ).run(seq, sessionId, event.from)
  } else if (event.type === 'rewind-undone' && event.conversation) {
    const rewind = db
      .prepare("SELECT seq FROM events WHERE session_id = ? AND type = 'rewound' AND data ->> 'undoId' = ?")
      .pluck()
      .get(sessionId, event.undoId)
    // The conversation is as it was just before the rewind, without what came since.
    db.prepare(
      `UPDATE sightings SET rewound = CASE WHEN seq > @rewind THEN @seq ELSE 0 END
       WHERE session_id = @sessionId AND (seq > @rewind OR rewound >= @rewind)`,
    ).run({ rewind, seq, sessionId })
  } else if (event.type === 'fresh-start') {
    db.prepare('DELETE FROM sightings WHERE session_id = ?').run(sessionId)
  }
}

export function seenFilesOf(db: Database, sessionId: string, write: (work: () => void) => void): SeenFiles {
  const last = (path: string, condition: string) =>
    db
      .prepare<[string, string], { hash: string | null; wrote: number }>(
        `SELECT hash, wrote FROM sightings WHERE session_id = ? AND path = ? AND ${condition} ORDER BY seq DESC`,
      )
      .get(sessionId, path)
  return {
    hashes(path) {
      const known = last(path, 'NOT rewound')
      const latest = last(path, 'TRUE')
      // A retry forgets what the first try read, but what that wrote is still the session's own.
      return known ? [known.hash, ...(latest?.wrote ? [latest.hash] : [])] : []
    },
    text(hash) {
      const packed = db
        .prepare<[string], Buffer>('SELECT text FROM seen_texts WHERE hash = ?')
        .pluck()
        .get(hash)
      return packed ? inflateSync(packed).toString() : null
    },
    keep: (hash, text) =>
      write(() => db.prepare('INSERT OR IGNORE INTO seen_texts VALUES (?, ?)').run(hash, deflateSync(text))),
  }
}
