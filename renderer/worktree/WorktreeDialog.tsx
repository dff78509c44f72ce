import './worktree.css'
import { type ReactNode, useEffect, useRef, useState } from 'react'
import { MAX_TITLE_CHARS } from '../../shared/commands.ts'
import type { SessionRow } from '../../shared/rail.ts'
import { namesOf, type WorktreeStatus } from '../../shared/worktree.ts'
import { closeDialog, showDialog } from '../store/actions.ts'
import { send } from '../store/bridge.ts'
import { useApp } from '../store/store.ts'
import { useCommand } from '../store/use-command.ts'
import { Button } from '../ui/Button.tsx'
import { ErrorText } from '../ui/ErrorText.tsx'
import { plural } from '../ui/format.ts'
import { isSendKey } from '../ui/keys.ts'
import { Modal } from '../ui/Modal.tsx'
import { useStatus } from './use-status.ts'
import { WorktreeList } from './WorktreeList.tsx'
import { forceDiscard, useWorktrees } from './worktree-actions.ts'

export function WorktreeDialog(): ReactNode {
  const question = useWorktrees((state) => state.question)
  const row = useApp(({ rows }) => rows.find(({ id }) => 'session' in question && id === question.session))
  if (question.type === 'list' || row === undefined) return <WorktreeList />
  if (question.type === 'commit') return <CommitDialog row={row} />
  if (question.type === 'discard') return <DiscardDialog row={row} status={question.status} />
  return <DeleteDialog row={row} status={question.status} remove={question.remove} />
}

function CommitDialog({ row }: { row: SessionRow }): ReactNode {
  const title = useWholeTitle(row)
  const [typed, setMessage] = useState<string | null>(null)
  const message = typed ?? title
  const box = useRef<HTMLTextAreaElement>(null)
  const status = useStatus(row.id)
  const { run, pending, error } = useCommand()
  const ready = message.trim() !== '' && !pending

  // After the dialog has taken the focus for itself.
  useEffect(() => {
    const frame = requestAnimationFrame(() => box.current?.value === title && box.current.select())
    return () => cancelAnimationFrame(frame)
  }, [title])

  async function commit(): Promise<void> {
    if (ready && (await run({ type: 'worktree.commit', session: row.id, message })).ok)
      closeDialog('worktree')
  }

  const footer = (
    <Footer>
      <Button look="primary" disabled={!ready} onClick={commit}>
        {pending ? 'Committing…' : 'Commit'}
      </Button>
    </Footer>
  )
  return (
    <Modal title="Commit the session’s work" className="dialog-small" footer={footer}>
      <div className="stack">
        <textarea
          ref={box}
          className="input worktree-message"
          aria-label="Commit message"
          value={message}
          onChange={(event) => setMessage(event.target.value)}
          onKeyDown={(event) => {
            if (!isSendKey(event)) return
            event.preventDefault()
            void commit()
          }}
        />
        <p className="hint">
          It goes on <code>{row.worktree?.branch}</code>, in your name. Your own branch and files stay as they
          are.
        </p>
        {status?.ok && status.value.startedDirty && (
          <p className="hint">
            The session started from your uncommitted work, untracked files included. That is a commit of its
            own at the start of this branch, and is still uncommitted in your project.
          </p>
        )}
        <ErrorText error={error} />
      </div>
    </Modal>
  )
}

/** A title that is a shortened prompt would make a message that stops halfway. */
function useWholeTitle(row: SessionRow): string {
  const [title, setTitle] = useState(row.title)
  useEffect(() => {
    if (!title.endsWith('…')) return
    // The transcript may not have been loaded as far back as that prompt.
    void send({ type: 'search.prompts', session: row.id }).then((reply) => {
      const prompt = reply.ok ? reply.value.find((text) => text.startsWith(title.slice(0, -1))) : undefined
      const line = prompt?.split('\n', 1)[0]
      if (line && line.length <= MAX_TITLE_CHARS) setTitle(line)
    })
  }, [row.id, title])
  return title
}

interface LossProps {
  row: SessionRow
  status: WorktreeStatus | null
}

function DiscardDialog({ row, status }: LossProps): ReactNode {
  function discard(): void {
    showDialog(null)
    void forceDiscard(row.id)
  }
  const footer = (
    <Footer>
      <Button look="danger" onClick={discard}>
        Discard work
      </Button>
    </Footer>
  )
  return (
    <Modal title="Discard this session’s work?" className="dialog-small" footer={footer}>
      <div className="stack">
        <Loss status={status} />
        <p>It is removed with the worktree. The conversation and your project stay as they are.</p>
      </div>
    </Modal>
  )
}

function DeleteDialog({ row, status, remove }: LossProps & { remove(): void }): ReactNode {
  async function answer(keep: boolean): Promise<void> {
    showDialog(null)
    if (keep || (await forceDiscard(row.id))) remove()
  }
  const footer = (
    <Footer>
      {!row.inTask && (
        <Button look="danger" onClick={() => answer(false)}>
          Delete work too
        </Button>
      )}
      <Button look="primary" onClick={() => answer(true)}>
        Delete, keep work
      </Button>
    </Footer>
  )
  return (
    <Modal title="Delete a session with unmerged work?" className="dialog-small" footer={footer}>
      <div className="stack">
        <Loss status={status} />
        <p>
          Work that you keep goes on the branch <code>{row.worktree?.branch}</code>, and stays on the list of
          worktrees.
        </p>
      </div>
    </Modal>
  )
}

function Loss({ status }: Pick<LossProps, 'status'>): ReactNode {
  if (status === null) return <p>Git cannot tell what the worktree holds.</p>
  const { files } = status
  if (files.length === 0) return <p>Its branch has commits that are in no branch of yours.</p>
  return (
    <div>
      <p>The work on {plural(files.length, 'file')} has not been applied to the project:</p>
      <p className="hint">{namesOf(files)}</p>
    </div>
  )
}

function Footer({ children }: { children: ReactNode }): ReactNode {
  return (
    <>
      <span className="grow" />
      <Button onClick={() => showDialog(null)}>Cancel</Button>
      {children}
    </>
  )
}
