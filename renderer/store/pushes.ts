/** Folds the main process's pushes into what the window draws. What a push leaves alone keeps its identity. */

import type { Job, LoggedEvent, Progress } from '../../shared/events.ts'
import { applyToFacts, type Facts } from '../../shared/facts.ts'
import type { AppState, ChildAsk, Push, ToolSwitch } from '../../shared/pushes.ts'
import type { SessionRow } from '../../shared/rail.ts'
import { applyToSession } from '../../shared/session-fold.ts'
import type { SessionState } from '../../shared/session-state.ts'
import { applyToTranscript, type TranscriptPage } from '../../shared/transcript.ts'

export interface SessionView extends TranscriptPage {
  id: string
  state: SessionState
  /** A rewind has reached back past the items that are here, so the session has to be fetched again. */
  stale: boolean
  facts: Facts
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
  type: _type,
  session,
  draft: _draft,
  ...view
}: Extract<Push, { type: 'session' }>): SessionView {
  return { ...view, id: session, stale: false }
}

function withEvent(view: SessionView, event: LoggedEvent): SessionView {
  const items = applyToTranscript(view.items, event)
  const missed = items === view.items && (event.type === 'rewound' || event.type === 'rewind-undone')
  return {
    ...view,
    state: applyToSession(view.state, event),
    items,
    stale: view.stale || (missed && view.earlier !== null),
    facts: applyToFacts(view.facts, event),
    progress: event.type === 'task-ended' ? null : view.progress,
  }
}
