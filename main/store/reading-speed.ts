import type { Database } from './database.ts'

/** In a shorter prompt, the time to the first token is mostly something other than reading. */
const MIN_TOKENS = 100
const CALLS = 9

/** Tokens a second at which the session's model has lately read prompts, in any session. Null until it has. */
export function readingSpeed(db: Database, sessionId: string): number | null {
  const speeds = db
    .prepare<[string], number>(
      `SELECT (input - coalesce(cached, 0)) * 1000.0 / first_token_ms FROM calls
       WHERE model = (SELECT model FROM calls WHERE session_id = ? ORDER BY step DESC LIMIT 1)
         AND first_token_ms > 0 AND input - coalesce(cached, 0) >= ${MIN_TOKENS}
         AND (cached IS NOT NULL OR step = 0)
       ORDER BY rowid DESC LIMIT ${CALLS}`,
    )
    .pluck()
    .all(sessionId)
  // The median, since a call that had to wait looks slow.
  return speeds.sort((a, b) => a - b)[speeds.length >> 1] ?? null
}
