/** The session commands that take more than one message to the main process. */
import { UNDO_MS } from '../../shared/commands.ts'
import type { SessionRow } from '../../shared/rail.ts'
import { MODES, modeSchema } from '../../shared/settings.ts'
import { act, goToSession, showDialog, showError, showPalette } from '../store/actions.ts'
import { send } from '../store/bridge.ts'
import { flushDrafts } from '../store/drafts.ts'
import { notify } from '../store/notices.ts'
import { useStore } from '../store/store.ts'
import { baseName } from '../ui/paths.ts'
import { beforeDelete } from '../worktree/worktree-actions.ts'

/** With no title, lets the user type one: on the rail's row if the focus is there, else in the header. */
export function rename(session: string, title?: string): void {
  const wanted = title?.trim()
  if (!wanted) {
    const onRail = session !== useStore.getState().open || !!document.activeElement?.closest('.rail-list')
    showDialog(null)
    useStore.setState({ renaming: { session, place: onRail ? 'rail' : 'header' } })
  } else void act({ type: 'session.rename', session, title: wanted })
}

export async function fork(session: string): Promise<void> {
  const reply = await send({ type: 'session.fork', session })
  if (reply.ok) goToSession(reply.value.session)
  else showError(reply.error.message)
}

export async function exportSession(session: string, name?: string): Promise<void> {
  const word = name?.trim().toLowerCase() || 'markdown'
  const format = word === 'md' ? 'markdown' : word
  if (format !== 'markdown' && format !== 'json')
    return showError(`There is no format “${word}”. Export as markdown or json.`)
  const reply = await send({ type: 'dialog.export', session, format })
  if (!reply.ok) showError(reply.error.message)
  else if (reply.value !== null) notify(`Exported to ${baseName(reply.value)}`)
}

export function chooseMode(session: string, name?: string): void {
  const word = name?.trim().toLowerCase()
  const { data: mode } = modeSchema.safeParse(word)
  if (mode) void act({ type: 'session.set-mode', session, mode })
  else if (word) showError(`There is no mode “${word}”. The modes are ${MODES.join(', ')}.`)
  else showPalette('palette', 'Mode: ')
}

export async function archive({ id: session, title, archived }: SessionRow): Promise<void> {
  if (!(await act({ type: 'session.archive', session, archived: !archived })) || archived) return
  notify(`Archived “${title}”`, { undo: () => void act({ type: 'session.archive', session, archived }) })
}

export async function remove(row: SessionRow): Promise<void> {
  const { id: session } = row
  const { app } = useStore.getState()
  flushDrafts()
  // A session's own window closes with it, so the undo has to be in the main one.
  if (app?.window.kind === 'session') return void act({ type: 'window.reveal', session, action: 'delete' })
  await beforeDelete(row, () => void removeWithUndo(row))
}

async function removeWithUndo({ id: session, title }: SessionRow): Promise<void> {
  const confirmed = await send({ type: 'session.confirm-delete', session })
  if (!confirmed.ok) return showError(confirmed.error.message)
  if (!confirmed.value) return
  const wasOpen = useStore.getState().open === session
  async function undo(): Promise<void> {
    if ((await act({ type: 'session.restore', session })) && wasOpen) goToSession(session)
  }
  // The undo runs from now, while the reply waits for the session's work to end.
  const dismiss = notify(`Deleted “${title}”`, { undo: () => void undo(), ms: UNDO_MS })
  const reply = await send({ type: 'session.delete', session })
  if (!reply.ok) {
    dismiss()
    showError(reply.error.message)
  } else if (reply.value.memories) notify('Its memories are kept, in Settings ▸ Memory.', { ms: UNDO_MS })
}
