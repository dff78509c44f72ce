import type { LoggedEvent } from '../../shared/events.ts'
import type { Database } from './database.ts'
import { passagesOf } from './search.ts'

/** Keeps the tables that index the log in step with a new event. Runs in the event's transaction. */
export function indexEvent(db: Database, sessionId: string, seq: number | bigint, event: LoggedEvent): void {
  switch (event.type) {
    case 'frame-started':
      db.prepare('INSERT INTO frames VALUES (?, ?)').run(event.frame.id, seq)
      return
    case 'message':
      db.prepare('INSERT INTO messages VALUES (?, ?, ?, ?)').run(
        event.message.id,
        event.frameId,
        event.parentId,
        seq,
      )
      for (const { key, role, text } of event.carried ? [] : passagesOf(event.message)) {
        db.prepare('INSERT INTO passages VALUES (NULL, ?, ?, ?, ?, ?, ?)').run(
          sessionId,
          seq,
          event.at,
          key,
          role,
          text,
        )
      }
      return
    case 'rewound':
      // A side branch is not in the transcript, so a hit in it would lead nowhere.
      db.prepare(
        'DELETE FROM passages WHERE session_id = ? AND seq >= (SELECT seq FROM messages WHERE id = ?)',
      ).run(sessionId, event.from)
      return
    case 'turn-started':
      db.prepare(
        `INSERT INTO calls (id, session_id, step, recorded_at, model, source, frame_id)
         SELECT @replyId, @sessionId, coalesce(max(step) + 1, 0), @time, @model, @source, @frameId
         FROM calls WHERE session_id = @sessionId`,
      ).run({ ...event, sessionId, time: new Date(event.at).toISOString() })
      return
    case 'turn-ended':
      db.prepare(
        `UPDATE calls SET input = @input, cached = @cached, output = @output,
         first_token_ms = @firstTokenMs, tokens_per_second = @tokensPerSecond WHERE id = @replyId`,
      ).run({ ...event, input: null, cached: null, output: null, ...event.usage })
  }
}
