import type { Command } from '../../shared/commands.ts'
import type { AppState } from '../../shared/pushes.ts'
import { isRunning } from '../../shared/session-state.ts'
import { send } from './bridge.ts'
import { flushDrafts } from './drafts.ts'
import { rootOf } from './family.ts'
import type { SessionView } from './pushes.ts'
import { type DialogName, FOLDS_KEY, INSPECTOR_KEY, useStore, type WindowState } from './store.ts'

/** Sends a command whose failure shows as a toast. Resolves to whether it worked. */
export async function act(command: Command): Promise<boolean> {
  const reply = await send(command)
  if (!reply.ok) showError(reply.error.message)
  return reply.ok
}

export function showError(toast: string): void {
  useStore.setState({ toast })
}

/**
 * Null opens the new-session screen; `key` is the transcript's item to jump to.
 * A session's own window keeps to that session's tree, and leaves the rest to the main window.
 */
export function openSession(session: string | null, key?: string): void {
  showDialog(null)
  goToSession(session, key)
}

/** The same after a reply: a dialog that the user has opened while waiting stays. */
export function goToSession(session: string | null, key?: string): void {
  const { app } = useStore.getState()
  if (app && !belongsHere(app, session)) {
    void act({ type: 'window.reveal', session, key, action: session === null ? 'new-session' : undefined })
    return
  }
  focusComposer()
  showSession(session)
  if (session !== null && key !== undefined) useStore.setState({ jump: { session, key } })
}

function belongsHere({ window, rows }: AppState, session: string | null): boolean {
  if (window.kind !== 'session') return window.kind === 'main'
  return session !== null && rootOf(rows, session) === rootOf(rows, window.session)
}

/** Changes what this window has open, and leaves its dialog and its focus alone. */
export function showSession(session: string | null): void {
  if (useStore.getState().open === session) return
  flushDrafts()
  useStore.setState({
    open: session,
    view: null,
    unfolded: new Set(),
    toast: null,
    jump: null,
    renaming: null,
  })
  void send({ type: 'session.open', session }).then((reply) => {
    if (reply.ok || useStore.getState().open !== session) return
    showSession(null)
    showError(reply.error.message)
  })
}

/** Children go on after their parent's task has failed or reached a limit. */
export function canStop({ state, childAsks }: SessionView): boolean {
  return isRunning(state) || state.owed.length > 0 || childAsks.length > 0
}

export function stopTask(): void {
  const { view } = useStore.getState()
  if (view && canStop(view)) void act({ type: 'task.stop', session: view.id })
}

export function showDialog(dialog: DialogName | null): void {
  useStore.setState({ dialog })
}

/** For a dialog that closes on a reply, by when the user may have opened another. */
export function closeDialog(dialog: DialogName): void {
  if (useStore.getState().dialog === dialog) showDialog(null)
}

export function showPalette(dialog: 'palette' | 'search', paletteQuery = ''): void {
  useStore.setState({ dialog, paletteQuery })
}

export function focusComposer(): void {
  useStore.setState((state) => ({ focusRequests: state.focusRequests + 1 }))
}

export function followTranscript(): void {
  useStore.setState((state) => ({ followRequests: state.followRequests + 1 }))
}

export function toggleInspector(): void {
  const inspector = !useStore.getState().inspector
  useStore.setState({ inspector })
  localStorage.setItem(INSPECTOR_KEY, inspector ? 'shown' : 'hidden')
}

export function showInspector(inspectorTab: WindowState['inspectorTab']): void {
  useStore.setState({ inspectorTab })
  if (!useStore.getState().inspector) toggleInspector()
}

export function toggleFold(key: string): void {
  const toggledFolds = toggled(useStore.getState().toggledFolds, key)
  useStore.setState({ toggledFolds })
  localStorage.setItem(FOLDS_KEY, [...toggledFolds].join('\n'))
}

export function toggleItem(key: string): void {
  useStore.setState((state) => ({ unfolded: toggled(state.unfolded, key) }))
}

function toggled(set: ReadonlySet<string>, key: string): ReadonlySet<string> {
  const next = new Set(set)
  if (!next.delete(key)) next.add(key)
  return next
}
