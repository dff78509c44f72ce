/** Folds the main process's pushes into what the window draws. What a push leaves alone keeps its identity. */
import { applyToCalls, type CallLog, NO_CALLS } from '../../shared/calls.ts'
import type { AppState, ChildAsk, Push, ToolSwitch } from '../../shared/commands.ts'
import type { Job, LoggedEvent, Progress } from '../../shared/events.ts'
import type { SessionRow } from '../../shared/rail.ts'
import { applyToSession, EMPTY_SESSION, type SessionState } from '../../shared/session-state.ts'
import { applyToTranscript, type TranscriptItem } from '../../shared/transcript.ts'
import { applyToFacts, type Facts, NO_FACTS } from '../inspector/facts.ts'

export interface SessionView {
  id: string
  state: SessionState
  items: readonly TranscriptItem[]
  facts: Facts
  calls: CallLog
  progress: Progress | null
  jobs: Job[]
  childAsks: ChildAsk[]
  tools: ToolSwitch[]
}

export interface Synced {
  /** Null until `app.sync` is answered. */
  app: AppState | null
  /** The session that this window has open; null on the new-session screen. */
  open: string | null
  /** Null until the open session's log arrives. */
  view: SessionView | null
}

export function applyPushes({ app, open, view }: Synced, pushes: readonly Push[]): Synced {
  return pushes.reduce(applyPush, { app, open, view })
}

function applyPush(synced: Synced, push: Push): Synced {
  const { app, view } = synced
  switch (push.type) {
    case 'app':
      if (app) return { ...synced, app: { ...app, ...push.state } }
      return isWhole(push.state) ? { ...synced, app: push.state } : synced
    case 'row':
      return app ? { ...synced, app: { ...app, rows: withRow(app.rows, push.row) } } : synced
    case 'row-removed':
      return app ? { ...synced, app: { ...app, rows: app.rows.filter(({ id }) => id !== push.id) } } : synced
    case 'session':
      return push.session === synced.open ? { ...synced, view: viewOf(push) } : synced
    case 'event':
      return view?.id === push.session ? { ...synced, view: withEvent(view, push.event) } : synced
    case 'progress':
    case 'jobs':
    case 'child-asks':
    case 'tools': {
      const { type: _type, session, ...part } = push
      return view?.id === session ? { ...synced, view: { ...view, ...part } } : synced
    }
    case 'attachments-changed':
    case 'api':
    case 'trial':
    case 'mcp-changed':
    case 'extensions-changed':
    case 'draft':
    case 'menu':
    case 'navigate':
    case 'notice':
      return synced
  }
}

/** A change can arrive before the answer to `app.sync`, which alone names the platform. */
function isWhole(state: Partial<AppState>): state is AppState {
  return state.platform !== undefined
}

function withRow(rows: SessionRow[], row: SessionRow): SessionRow[] {
  const index = rows.findIndex(({ id }) => id === row.id)
  if (index >= 0) return rows.with(index, row)
  // A restored session goes back to its old place.
  return rows.toSpliced(rows.findLastIndex(({ createdAt }) => createdAt <= row.createdAt) + 1, 0, row)
}

function viewOf({
  session,
  events,
  progress,
  jobs,
  childAsks,
  tools,
}: Extract<Push, { type: 'session' }>): SessionView {
  // A message replaces its streamed pieces, and in a long log those are most of the events.
  const whole = new Set(events.flatMap((event) => (event.type === 'message' ? [event.message.id] : [])))
  const folded = events
    .filter((event) => event.type !== 'streamed' || !whole.has(event.messageId))
    .reduce(withEvent, {
      id: session,
      state: EMPTY_SESSION,
      items: [],
      calls: NO_CALLS,
      facts: NO_FACTS,
      progress: null,
      jobs,
      childAsks,
      tools,
    })
  return { ...folded, progress }
}

function withEvent(view: SessionView, event: LoggedEvent): SessionView {
  return {
    ...view,
    state: applyToSession(view.state, event),
    calls: applyToCalls(view.calls, event),
    items: applyToTranscript(view.items, event),
    facts: applyToFacts(view.facts, event),
    progress: event.type === 'task-ended' ? null : view.progress,
  }
}
