/** Reads the database with none of the app's code, beside its owner and as of one moment. */
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import type { Attachment } from '../../shared/attachments.ts'
import type { LoggedEvent } from '../../shared/events.ts'
import type { ToolCall, ToolMessage } from '../../shared/messages.ts'
import type { SessionState } from '../../shared/session-state.ts'

export interface Stored {
  /** What SQLite has against its own file. */
  damage: string[]
  sessions: { id: string; state: SessionState; events: LoggedEvent[] }[]
  /** The references that a composer, a queued prompt or a message holds. */
  attachments: Attachment[]
}

export interface StoredCall extends ToolCall {
  /** The text of the reply that made it. */
  reply: string
  at: number
  results: ToolMessage[]
}

export function readStored(dataDir: string): Stored {
  const db = new Sqlite(join(dataDir, 'flotilla.db'), { readonly: true })
  const all = <Row>(sql: string): Row[] => db.prepare<[], Row>(sql).all()
  try {
    db.exec('BEGIN')
    const logs = Map.groupBy(
      all<{ session_id: string; at: number; type: string; data: string }>(
        'SELECT * FROM events ORDER BY seq',
      ),
      (row) => row.session_id,
    )
    return {
      damage: [...all<object>('PRAGMA integrity_check'), ...all<object>('PRAGMA foreign_key_check')]
        .map((row) => Object.values(row).join(' '))
        .filter((line) => line !== 'ok'),
      sessions: all<{ id: string; state: string }>('SELECT id, state FROM sessions').map(({ id, state }) => ({
        id,
        state: JSON.parse(state),
        events: (logs.get(id) ?? []).map(({ at, type, data }) => ({ ...JSON.parse(data), type, at })),
      })),
      attachments: all<{ data: string }>(
        "SELECT data FROM attachments WHERE state IN ('pending', 'queued', 'sent')",
      ).map(({ data }) => JSON.parse(data)),
    }
  } finally {
    db.close()
  }
}

export function eventsOf<Type extends LoggedEvent['type']>(
  { sessions }: Pick<Stored, 'sessions'>,
  type: Type,
): (LoggedEvent & { type: Type })[] {
  return sessions.flatMap(({ events }) =>
    events.filter((event): event is LoggedEvent & { type: Type } => event.type === type),
  )
}

export function callsOf(stored: Stored): StoredCall[] {
  const events = eventsOf(stored, 'message').filter(({ carried }) => !carried)
  const results = Map.groupBy(
    events.flatMap(({ message }) => (message.role === 'tool' ? message : [])),
    ({ callId }) => callId,
  )
  return events.flatMap(({ message, at }) =>
    message.role === 'assistant'
      ? message.calls.map((call) => ({
          ...call,
          reply: message.text,
          at,
          results: results.get(call.id) ?? [],
        }))
      : [],
  )
}
