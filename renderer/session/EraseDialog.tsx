import type { ReactNode } from 'react'
import { act, showDialog } from '../store/actions.ts'
import { useApp, useStore } from '../store/store.ts'
import { Button } from '../ui/Button.tsx'
import { Modal } from '../ui/Modal.tsx'

export function EraseDialog(): ReactNode {
  const session = useStore((state) => state.erasing)
  const row = useApp((app) => app.rows.find(({ id }) => id === session))

  function erase(): void {
    showDialog(null)
    if (session) void act({ type: 'session.delete', session })
  }

  const footer = (
    <>
      <span className="grow" />
      <Button onClick={() => showDialog(null)}>Cancel</Button>
      <Button look="danger" onClick={erase}>
        Close and erase
      </Button>
    </>
  )
  return (
    <Modal title="Erase this scratch session?" className="dialog-small" footer={footer}>
      <p>
        “{row?.title}” is stopped and its conversation erased, with no undo.{' '}
        {row?.worktree
          ? `Its worktree is removed, and any work that you have not applied is kept on the branch ${row.worktree.branch}.`
          : 'Files that it changed stay as they are.'}
      </p>
    </Modal>
  )
}
