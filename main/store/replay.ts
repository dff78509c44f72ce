/** Builds sessions and their indexes anew from a log that may have gaps. */
import { isDeepStrictEqual } from 'node:util'
import type { LoggedEvent, SessionEvent } from '../../shared/events.ts'
import { CHAT_KIND } from '../../shared/kinds.ts'
import { applyToSession } from '../../shared/session-fold.ts'
import { EMPTY_SESSION, type SessionState } from '../../shared/session-state.ts'
import { MODES } from '../../shared/settings.ts'
import type { Database } from './database.ts'
import { isDiskError } from './salvage.ts'
import { Store } from './store.ts'

const GAP_NOTICE = 'Part of this session was lost when the database was damaged.'

interface Replayed {
  state: SessionState
  at: number
  /** Something is known to be missing. */
  gap: boolean
  /** Its conversation has a hole, so no model can be given it. */
  broken: boolean
}

export class Replay {
  readonly #to: Database
  readonly #store: Store
  /** Each session's state as it was last stored, where that has survived. */
  readonly #known: Map<string, SessionState>
  readonly #sessions = new Map<string, Replayed>()

  constructor(to: Database, known: Map<string, SessionState>) {
    this.#to = to
    this.#store = new Store(to)
    this.#known = known
  }

  /** Events must come in the order of the whole log. */
  add(id: string, event: LoggedEvent): void {
    const session = this.#sessions.get(id) ?? this.#begin(id, event)
    session.at = event.at
    if (event.type === 'session-created') this.#append(id, { ...event, parent: this.#present(event.parent) })
    else if (event.type === 'message') this.#addMessage(id, session, event)
    else this.#append(id, event)
  }

  /** Makes the sessions with gaps safe to go on with, and returns how many there are of each. */
  finish(eventsLost: boolean): { sessions: number; partial: number } {
    for (const [id, { createdAt }] of this.#known)
      if (!this.#sessions.has(id)) this.#begin(id, { at: createdAt })
    for (const [id, session] of this.#sessions) {
      const known = this.#known.get(id)
      const { state } = session
      // The local API prunes its logs, so their folds differ from their states anyway.
      if (eventsLost && known && !state.api)
        session.gap ||= !isDeepStrictEqual(JSON.parse(JSON.stringify(state)), known)
      if (state.frameId !== null && !this.#has('frames', state.frameId)) session.broken = true
      if (state.headId !== null && !this.#has('messages', state.headId)) session.broken = true
      if (session.gap || session.broken) this.#close(id, session, known)
    }
    const listed = [...this.#sessions.values()].filter(({ state }) => state.api?.source !== 'none')
    return { sessions: listed.length, partial: listed.filter(({ gap, broken }) => gap || broken).length }
  }

  #begin(id: string, first: { type?: string; at: number }): Replayed {
    const session = {
      state: EMPTY_SESSION,
      at: first.at,
      gap: first.type !== 'session-created',
      broken: false,
    }
    this.#sessions.set(id, session)
    if (!session.gap) return session
    const { project, mode, kind, overlay, parent, scratch, api, title } = this.#known.get(id) ?? {
      ...EMPTY_SESSION,
      kind: CHAT_KIND,
      overlay: { tools: [] },
      title: 'Recovered session',
    }
    const origin = { project, mode, kind, overlay, scratch, api, parent: this.#present(parent) }
    this.#append(id, { type: 'session-created', ...origin })
    this.#append(id, { type: 'titled', title, by: 'user' })
    return session
  }

  /** A message whose frame or parent is lost is kept for the transcript and for search. */
  #addMessage(id: string, session: Replayed, event: LoggedEvent & { type: 'message' }): void {
    if (!this.#has('frames', event.frameId)) {
      session.broken = true
      this.#append(id, {
        type: 'frame-started',
        frame: { id: event.frameId, system: '', tools: [], createdAt: event.at },
      })
    }
    const orphan = event.parentId !== null && !this.#has('messages', event.parentId)
    session.broken ||= orphan
    this.#append(id, orphan ? { ...event, parentId: null } : event)
  }

  /** What was lost may have started a queued prompt, or have taken a permission away. */
  #close(id: string, { state, broken }: Replayed, known = state): void {
    const events: SessionEvent[] = [
      ...state.queue
        .filter(({ promptId }) => known === state || !known.queue.some((each) => each.promptId === promptId))
        .map(({ promptId }) => ({ type: 'prompt-cancelled', promptId, discarded: true }) as const),
      ...state.approvals.map((approval) => ({ type: 'approval-revoked', id: approval.id }) as const),
      { type: 'engine-notice', text: GAP_NOTICE },
    ]
    if (MODES.indexOf(known.mode) < MODES.indexOf(state.mode))
      events.push({ type: 'mode-changed', mode: known.mode })
    if (known.toolsOff.some((tool) => !state.toolsOff.includes(tool)))
      events.push({ type: 'tools-changed', off: known.toolsOff })
    if (known.worktree && !state.worktree) events.push({ type: 'worktree-changed', worktree: known.worktree })
    if (known.deleted) events.push({ type: 'deleted', deleted: true })
    if (broken) events.push({ type: 'fresh-start' })
    for (const event of events) this.#append(id, event)
  }

  #append(id: string, event: SessionEvent): void {
    const session = this.#sessions.get(id)
    if (session === undefined) return
    try {
      const logged = { at: session.at, ...event }
      const state = applyToSession(session.state, logged)
      this.#store.append(id, [logged], state)
      session.state = state
    } catch (error) {
      if (isDiskError(error)) throw error
      session.gap = true
    }
  }

  /** A child whose parent is lost becomes a root, since the rail would have nowhere to hang it. */
  #present(parent: string | null): string | null {
    if (parent === null || this.#sessions.has(parent)) return parent
    const known = this.#known.get(parent)
    if (known) this.#begin(parent, { at: known.createdAt })
    return known ? parent : null
  }

  #has(table: 'frames' | 'messages', id: string): boolean {
    return this.#to.prepare(`SELECT 1 FROM ${table} WHERE id = ?`).get(String(id)) !== undefined
  }
}
