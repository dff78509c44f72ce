import { isRisky, type UndoChoice, type UndoTarget } from '../../shared/review.ts'
import { closeDialog, focusComposer, followTranscript, showDialog, showError } from '../store/actions.ts'
import { send } from '../store/bridge.ts'
import { draftOf, editDraft, flushDrafts } from '../store/drafts.ts'
import { treeOf } from '../store/family.ts'
import { notify } from '../store/notices.ts'
import { useApp } from '../store/store.ts'
import { baseName } from '../ui/paths.ts'
import { useReview } from './review-store.ts'

export const BUSY_HINT = 'Stop the task first, or wait for its end.'

let working = false

/** Whether a task runs in the session or below it. */
export function useBusy(session: string): boolean {
  return useApp(({ rows }) => {
    const row = rows.find(({ id }) => id === session)
    return row !== undefined && treeOf(rows, row).some(({ inTask }) => inTask)
  })
}

export function askToUndo(session: string, target: UndoTarget): void {
  useReview.setState({ undoing: { session, target } })
  showDialog('undo')
}

/** Reverts a file, or undoes a rewind or a revert. It asks only where something could be lost. */
export async function takeBack(session: string, target: UndoTarget): Promise<void> {
  if (working) return
  working = true
  const preview = await send({ type: 'undo.preview', session, target })
  const doubtful =
    preview.ok &&
    (preview.value.prompts > 0 ||
      preview.value.files.some((file) => isRisky(file) || file.verdict === 'blocked'))
  let error = preview.ok ? null : preview.error.message
  if (doubtful) askToUndo(session, target)
  else error ??= await applyUndo(session, target, { scope: 'both', skip: [], force: [] })
  working = false
  if (error) showError(error)
}

/** Resolves with why it failed, if it did. */
export async function applyUndo(
  session: string,
  target: UndoTarget,
  choice: UndoChoice,
): Promise<string | null> {
  const reply = await send({ type: 'undo.apply', session, target, choice })
  if (!reply.ok) return reply.error.message
  closeDialog('undo')
  const { prompt, undoId } = reply.value
  if (target.kind === 'file') {
    notify(`Reverted ${baseName(target.path)}`, {
      undo: () => void takeBack(session, { kind: 'undo', undoId }),
    })
    return null
  }
  if (prompt !== null) {
    const draft = draftOf(session)
    if (target.kind === 'prompt') editDraft(session, draft ? `${prompt}\n\n${draft}` : prompt)
    else if (`${draft}\n\n`.startsWith(`${prompt}\n\n`)) editDraft(session, draft.slice(prompt.length + 2))
    flushDrafts()
    followTranscript()
  }
  // The dialog holds the focus until it has gone.
  if (useReview.getState().path === null || prompt !== null) requestAnimationFrame(focusComposer)
  return null
}
