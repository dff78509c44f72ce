/** The ways on from a folder or a model file that is gone. */
import { FolderInput } from 'lucide-react'
import type { SessionRow } from '../../shared/rail.ts'
import { act, showDialog, showError } from '../store/actions.ts'
import { send } from '../store/bridge.ts'
import { notify } from '../store/notices.ts'
import { useStore } from '../store/store.ts'
import type { CommandSpec } from '../ui/command.ts'
import { baseName } from '../ui/paths.ts'

export async function locateProject(session: string): Promise<void> {
  const picked = await send({ type: 'dialog.pick-folder' })
  if (!picked.ok || picked.value === null) return
  const reply = await send({ type: 'missing.move-project', session, to: picked.value })
  if (!reply.ok) return showError(reply.error.message)
  const who = reply.value > 1 ? `${reply.value} sessions now work` : 'This session now works'
  notify(`${who} in ${baseName(picked.value)}.`)
}

export async function locateModel(from: string): Promise<void> {
  const picked = await send({ type: 'dialog.pick-model' })
  if (!picked.ok || picked.value === null) return
  if (await act({ type: 'missing.move-model', from, to: picked.value }))
    notify(`The model is now ${baseName(picked.value)}.`)
}

/** Changing the app's model would not help a session that has its own, or a task that was given one. */
export function chooseModel(): void {
  const state = useStore.getState().view?.state
  if (state?.model || state?.task?.settings?.model) useStore.setState({ modelMenuOpen: true })
  else showDialog('models')
}

export function moveProjectCommand(row: SessionRow | undefined): CommandSpec {
  return {
    id: 'move-project',
    label: 'Change project folder',
    icon: FolderInput,
    when: !!row?.project,
    run: () => row && void locateProject(row.id),
  }
}
