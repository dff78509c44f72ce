/** Joins the window to the main process. */

import { messageOf } from '../../shared/errors.ts'
import type { AppState, Push } from '../../shared/pushes.ts'
import { runCommand } from '../commands/commands.ts'
import { keepTrial } from '../limits/use-checks.ts'
import { openSession, showSession } from '../store/actions.ts'
import { batchByFrame } from '../store/batch.ts'
import { send } from '../store/bridge.ts'
import { flushDrafts, seedDraft } from '../store/drafts.ts'
import { notify } from '../store/notices.ts'
import { applyPushes } from '../store/pushes.ts'
import { noteExtensionsChanged } from '../store/revision.ts'
import { useStore } from '../store/store.ts'
import { useApiStatus } from '../store/use-api.ts'

/** The user may have looked away from a window that was gone. */
const NOTICE_MS = 15_000

export async function connect(): Promise<void> {
  const batch = batchByFrame(deliver)
  let started = false

  window.flotilla.subscribe((push) => {
    // These two act on the rows, which must hold every push that came before.
    if (push.type === 'menu' || push.type === 'navigate') batch.flush()
    if (push.type === 'menu' && push.folder) useStore.setState({ chosenProject: push.folder })
    if (push.type === 'menu') return runCommand(push.action, push.target ?? useStore.getState().open)
    if (push.type === 'navigate') return openSession(push.session, push.key)
    if (push.type === 'notice') return void notify(push.text, { ms: NOTICE_MS })
    if (push.type === 'api') return useApiStatus.setState({ status: push.status })
    if (push.type === 'extensions-changed' || push.type === 'mcp-changed') return noteExtensionsChanged()
    if (push.type === 'trial') return keepTrial(push)
    if (push.type === 'session') seedDraft(push.session, push.draft)
    if (push.type === 'draft') return seedDraft(push.session, push.text)
    if (push.type === 'app' && push.state.draft !== undefined) seedDraft(null, push.state.draft)
    batch.add(push)
    if (started || push.type !== 'app') return
    batch.flush()
    const { app } = useStore.getState()
    started = app !== null
    if (app) openFirst(app)
  })

  // An editor or the command line may have changed them.
  window.addEventListener('focus', noteExtensionsChanged)
  window.addEventListener('blur', flushDrafts)
  window.addEventListener('pagehide', flushDrafts)

  const reply = await send({ type: 'app.sync' })
  if (!reply.ok) useStore.setState({ startError: reply.error.message })
}

function openFirst({ window, rows, lastOpen }: AppState): void {
  if (window.kind === 'quick') return
  const first = window.kind === 'session' ? window.session : lastOpen
  if (rows.some(({ id }) => id === first)) openSession(first)
  else if (window.kind === 'session') void send({ type: 'window.close' })
}

/** No error boundary sees a log that cannot be folded. It closes that session and leaves the rest usable. */
function deliver(pushes: Push[]): void {
  const { app, open, view } = useStore.getState()
  try {
    useStore.setState((state) => applyPushes(state, pushes))
  } catch (error) {
    showSession(null)
    const toast = `That session could not be read: ${messageOf(error)}`
    useStore.setState((state) => ({ ...applyPushes(state, pushes), toast }))
  }
  const asked = view?.stale && !pushes.some(({ type }) => type === 'session')
  if (useStore.getState().view?.stale && !asked) void send({ type: 'session.open', session: open })
  if (app && pushes.some(({ type }) => type === 'row-removed')) leaveRemoved(app, open)
}

/** A session's own window closes with it. Any other goes to the parent, or to the new-session screen. */
function leaveRemoved(before: AppState, open: string | null): void {
  const left = new Set(useStore.getState().app?.rows.map(({ id }) => id))
  const own = before.window.kind === 'session' ? before.window.session : null
  const row = before.rows.find(({ id }) => id === open)
  if (own !== null && !left.has(own)) void send({ type: 'window.close' })
  else if (row && !left.has(row.id))
    showSession(row.parent !== null && left.has(row.parent) ? row.parent : own)
}
