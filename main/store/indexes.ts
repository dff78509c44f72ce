import type { LoggedEvent } from '../../shared/events.ts'
import { shownMessages } from '../../shared/shown-messages.ts'
import type { Database } from './database.ts'
import { indexReferences } from './references.ts'
import { passagesOf } from './search.ts'
import { indexSighting } from './sightings.ts'

/** Prompts and answers have ids above all tools', so a search reads the index in one order and stops when it has enough. */
const IDS_A_RANK = 2 ** 40

/** Keeps the tables that index the log in step with a new event. Runs in the event's transaction. */
export function indexEvent(db: Database, sessionId: string, seq: number | bigint, event: LoggedEvent): void {
  indexSighting(db, sessionId, seq, event)
  indexReferences(db, sessionId, seq, event)
  switch (event.type) {
    case 'frame-started':
      db.prepare('INSERT INTO frames VALUES (?, ?)').run(event.frame.id, seq)
      return
    case 'message':
      db.prepare('INSERT INTO messages VALUES (?, ?, ?, ?, ?)').run(
        event.message.id,
        event.frameId,
        event.parentId,
        seq,
        event.link ?? null,
      )
      if (!event.carried) addPassages(db, sessionId, seq, event)
      return
    case 'rewound':
      // A side branch is not in the transcript, so a hit in it would lead nowhere.
      db.prepare(
        'DELETE FROM passages WHERE session_id = ? AND seq >= (SELECT seq FROM messages WHERE id = ?)',
      ).run(sessionId, event.from)
      return
    case 'rewind-undone':
      if (event.conversation) reindex(db, sessionId)
      return
    case 'turn-started':
      db.prepare(
        `INSERT INTO calls (id, session_id, step, recorded_at, model, source, frame_id, api_prompt)
         SELECT @replyId, @sessionId, coalesce(max(step) + 1, 0), @time, @model, @source, @frameId, @prompt
         FROM calls WHERE session_id = @sessionId`,
      ).run({
        ...event,
        sessionId,
        prompt: event.api?.prompt ?? null,
        time: new Date(event.at).toISOString(),
      })
      return
    case 'turn-ended':
      db.prepare(
        `UPDATE calls SET input = @input, cached = @cached, output = @output,
         first_token_ms = @firstTokenMs, tokens_per_second = @tokensPerSecond WHERE id = @replyId`,
      ).run({ ...event, input: null, cached: null, output: null, ...event.usage })
  }
}

function addPassages(
  db: Database,
  sessionId: string,
  seq: number | bigint,
  { at, message }: LoggedEvent & { type: 'message' },
): void {
  for (const passage of passagesOf(message))
    db.prepare(
      `INSERT INTO passages VALUES (
         (SELECT coalesce(max(id), @floor) + 1 FROM passages WHERE id > @floor AND id < @floor + ${IDS_A_RANK}),
         @sessionId, @seq, @at, @key, @role, @text)`,
    ).run({ ...passage, sessionId, seq, at, floor: passage.role === 'tool' ? 0 : IDS_A_RANK })
}

/** Leaves a session with the passages of its transcript, and no others. */
function reindex(db: Database, sessionId: string): void {
  const events = db
    .prepare<[string], { data: string }>(
      `SELECT seq, at, type, data FROM events
       WHERE session_id = ? AND type IN ('message', 'rewound', 'rewind-undone') ORDER BY seq`,
    )
    .all(sessionId)
    .map(({ data, ...row }): LoggedEvent & { seq: number } => ({ ...JSON.parse(data), ...row }))
  const shown = shownMessages(events)
  db.prepare('DELETE FROM passages WHERE session_id = ? AND seq NOT IN (SELECT value FROM json_each(?))').run(
    sessionId,
    JSON.stringify(shown.map(({ seq }) => seq)),
  )
  const indexed = new Set(db.prepare('SELECT seq FROM passages WHERE session_id = ?').pluck().all(sessionId))
  for (const event of shown) if (!indexed.has(event.seq)) addPassages(db, sessionId, event.seq, event)
}
