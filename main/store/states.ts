/** Each session's stored state, which is only the fold of its log. */
import type { LoggedEvent } from '../../shared/events.ts'
import { applyToSession } from '../../shared/session-fold.ts'
import { EMPTY_SESSION, type SessionState } from '../../shared/session-state.ts'
import type { Database } from './database.ts'
import { StoreError } from './faults.ts'
import type { Health } from './health.ts'

const UNREADABLE: SessionState = {
  ...EMPTY_SESSION,
  title: 'Unreadable session',
  failure: 'The database is damaged.',
}

interface Source {
  health: Health
  events(sessionId: string): LoggedEvent[]
}

/** A state that is garbled, or of another version than `version`, is folded again. */
export function readStates(
  db: Database,
  version: number,
  source: Source,
  clauses: string,
): { id: string; state: SessionState }[] {
  const refolded = new Map<string, SessionState>()
  const sessions = db
    .prepare<[], { id: string; state: string; state_version: number }>(
      `SELECT id, state, state_version FROM sessions ${clauses}`,
    )
    .all()
    .map(({ id, state: text, state_version: stored }) => {
      const kept = stored === version ? parsed(text) : null
      const state = kept ?? fold(source, id)
      if (kept === null) refolded.set(id, state)
      return { id, state }
    })
  if (refolded.size === 0 || db.readonly) return sessions
  // Search reads every state, so a garbled one must not stay. No version 0 is trusted, by a start or by a repair.
  const update = db.prepare('UPDATE sessions SET state = ?, state_version = ? WHERE id = ?')
  source.health.despite(
    db.transaction(() => {
      for (const [id, state] of refolded)
        update.run(JSON.stringify(state), state === UNREADABLE ? 0 : version, id)
    }),
  )
  return sessions
}

function parsed(text: string): SessionState | null {
  try {
    return JSON.parse(text)
  } catch {
    return null
  }
}

function fold(source: Source, id: string): SessionState {
  try {
    return source.events(id).reduce(applyToSession, EMPTY_SESSION)
  } catch (error) {
    const found = source.health.explain(error)
    if (found instanceof StoreError && found.fault === 'damaged') return UNREADABLE
    throw found
  }
}
