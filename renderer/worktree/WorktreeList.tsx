import './worktree.css'
import { type ReactNode, useRef, useState } from 'react'
import { describeHoldings, type WorktreeEntry } from '../../shared/worktree.ts'
import { openSession } from '../store/actions.ts'
import { send } from '../store/bridge.ts'
import { Button } from '../ui/Button.tsx'
import { ErrorText } from '../ui/ErrorText.tsx'
import { dotted, formatBytes, plural } from '../ui/format.ts'
import { Modal } from '../ui/Modal.tsx'
import { baseName } from '../ui/paths.ts'
import { Spinner } from '../ui/Spinner.tsx'
import { useEntries } from './use-entries.ts'

const total = (entries: WorktreeEntry[]): string =>
  formatBytes(entries.reduce((sum, { bytes }) => sum + bytes, 0))

export function WorktreeList(): ReactNode {
  const { entries, waiting, error, refresh } = useEntries()
  const [removing, setRemoving] = useState(false)
  const [failure, setFailure] = useState<string | null>(null)
  const body = useRef<HTMLDivElement>(null)
  const spare = entries.filter(({ busy, status }) => !busy && status?.unmerged === false)

  async function remove(chosen: WorktreeEntry[], force = false): Promise<void> {
    body.current?.closest<HTMLElement>('.dialog')?.focus()
    setRemoving(true)
    setFailure(null)
    for (const { id: session } of chosen) {
      const reply = await send(
        force ? { type: 'worktree.discard', session, force } : { type: 'worktree.remove', session },
      )
      if (!reply.ok) setFailure(reply.error.message)
      await refresh(session)
    }
    setRemoving(false)
  }

  const footer = (
    <>
      {(waiting !== 0 || removing) && <Spinner />}
      <span className="grow hint" role="status">
        {dotted(
          entries.length > 0 && `${plural(entries.length, 'worktree')}, ${total(entries)}`,
          !!waiting && `${waiting} more to measure`,
        )}
      </span>
      <Button
        disabled={spare.length === 0 || removing}
        title="Remove the worktrees that hold no unmerged work. Their sessions stay."
        onClick={() => remove(spare)}
      >
        {spare.length > 0 ? `Clean up ${spare.length} (${total(spare)})` : 'Clean up'}
      </Button>
    </>
  )
  return (
    <Modal title="Worktrees" footer={footer}>
      <div ref={body} className="stack">
        <ErrorText error={failure ?? error} />
        {waiting === 0 && entries.length === 0 && (
          <p className="worktree-none">
            There are no worktrees. In a git project, turn on Worktree when you start a session.
          </p>
        )}
        {entries.length > 0 && (
          <ul className="worktree-list">
            {entries.map((entry) => (
              <Entry
                key={entry.id}
                entry={entry}
                disabled={removing}
                onRemove={(force) => remove([entry], force)}
              />
            ))}
          </ul>
        )}
      </div>
    </Modal>
  )
}

interface EntryProps {
  entry: WorktreeEntry
  disabled: boolean
  onRemove(force: boolean): void
}

function Entry({ entry, disabled, onRemove }: EntryProps): ReactNode {
  const { id, title, project, branch, folder, busy, bytes, status } = entry
  const [confirming, setConfirming] = useState(false)
  const name = title ?? 'Its session is gone'
  // Only a folder can be removed with its work kept.
  const loses = status === null || (status.atRisk && !status.present)
  const holdings = busy ? 'Working' : describeHoldings(entry)

  function press(): void {
    setConfirming(loses && !confirming)
    if (confirming || !loses) onRemove(loses)
  }

  return (
    <li className="row" aria-label={name}>
      <div className="grow">
        {title === null ? (
          <p className="truncate">{name}</p>
        ) : (
          <button type="button" className="worktree-title truncate" onClick={() => openSession(id)}>
            {name}
          </button>
        )}
        <p className="hint truncate" title={folder}>
          {dotted(project && baseName(project), branch ?? folder)}
        </p>
      </div>
      <div className="worktree-holds" data-unmerged={!busy && status?.unmerged !== false}>
        <p className="truncate" title={holdings}>
          {holdings}
        </p>
        <p className="hint">{bytes > 0 ? formatBytes(bytes) : 'No folder'}</p>
      </div>
      <Button
        look={confirming ? 'danger' : 'plain'}
        disabled={disabled || busy}
        title={
          loses
            ? 'Delete it with all that it holds.'
            : 'Remove the folder. Unmerged work is kept on the branch.'
        }
        onClick={press}
        onBlur={() => setConfirming(false)}
      >
        {confirming ? 'Lose work?' : loses ? 'Discard' : 'Remove'}
      </Button>
    </li>
  )
}
