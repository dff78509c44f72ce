import { Cable, Ellipsis, Folder, MessageCircle, PanelRight } from 'lucide-react'
import { type ReactNode, useEffect, useRef } from 'react'
import { revealControls } from '../../shared/hidden-characters.ts'
import { CHAT_KIND, DEFAULT_KIND } from '../../shared/kinds.ts'
import type { SessionRow } from '../../shared/rail.ts'
import { SessionMenu } from '../commands/SessionMenu.tsx'
import { RemindersButton } from '../reminders/RemindersButton.tsx'
import { SandboxMark } from '../sandbox/SandboxMark.tsx'
import { act, focusComposer, openSession, toggleInspector } from '../store/actions.ts'
import { useApp, useStore } from '../store/store.ts'
import { Button, IconButton } from '../ui/Button.tsx'
import { kindLabel, SCRATCH_HINT } from '../ui/kind-text.ts'
import { baseName } from '../ui/paths.ts'
import { Branch } from '../worktree/Branch.tsx'
import { RemoteBadge } from './RemoteBadge.tsx'
import { TitleInput } from './TitleInput.tsx'

export function SessionHeader({ session }: { session: string }): ReactNode {
  const row = useApp((app) => app.rows.find(({ id }) => id === session))
  const inspector = useStore((store) => store.inspector)
  const menuButton = useRef<HTMLButtonElement>(null)
  return (
    <header className="bar session-head">
      {row && <Identity row={row} />}
      <span className="grow" />
      {!row?.api && <RemindersButton />}
      {row?.project && <SandboxMark mode={row.mode} project={row.project} compact />}
      <SessionMenu session={session} place="below" returnFocus={() => menuButton.current?.focus()}>
        <IconButton ref={menuButton} label="Session actions" icon={Ellipsis} />
      </SessionMenu>
      <IconButton label="Inspector" icon={PanelRight} aria-expanded={inspector} onClick={toggleInspector} />
    </header>
  )
}

function Identity({ row }: { row: SessionRow }): ReactNode {
  const { id, title, kind } = row
  const parent = useApp((app) => app.rows.find((other) => other.id === row.parent))
  const ownWindow = useApp((app) => app.window.kind === 'session')
  const renaming = useStore(({ renaming }) => renaming?.place === 'header' && renaming.session === id)

  useEffect(() => {
    if (ownWindow) document.title = revealControls(title)
  }, [ownWindow, title])

  if (renaming) return <TitleInput row={row} onKeyedOut={focusComposer} />
  return (
    <>
      {parent && (
        <>
          <Button
            look="quiet"
            className="session-parent"
            aria-label={`Parent: ${parent.title}`}
            title={`Open the parent, ${parent.title}`}
            onClick={() => openSession(parent.id)}
          >
            <span className="truncate">{parent.title}</span>
          </Button>
          <span className="hint" aria-hidden>
            /
          </span>
        </>
      )}
      <h1 className="session-title">
        <button
          type="button"
          className="truncate"
          title={`${title}\nClick to rename`}
          onClick={() => useStore.setState({ renaming: { session: id, place: 'header' } })}
        >
          {title}
        </button>
      </h1>
      {!row.api && kind !== DEFAULT_KIND && kind !== CHAT_KIND && (
        <span className="tag truncate" title={`Kind: ${kind}`}>
          {kindLabel(kind)}
        </span>
      )}
      {row.scratch && (
        <span className="tag" title={SCRATCH_HINT}>
          Scratch
        </span>
      )}
      {row.archived && <span className="tag">Archived</span>}
      <RemoteBadge endpoint={row.endpoint} size="tag" />
      <Project row={row} />
      <Branch row={row} />
    </>
  )
}

function Project({ row: { id, project, worktree, api } }: { row: SessionRow }): ReactNode {
  if (api)
    return (
      <span className="session-chat">
        <Cable size={14} /> Local API
      </span>
    )
  if (project === null)
    return (
      <span className="session-chat">
        <MessageCircle size={14} /> Chat
      </span>
    )
  return (
    <Button
      look="quiet"
      className="session-project"
      aria-label={`Open folder ${baseName(project)}`}
      title={`Open ${worktree && worktree.phase !== 'removed' ? worktree.folder : project}`}
      onClick={() => act({ type: 'shell.open-project', session: id })}
    >
      <Folder size={14} />
      <span className="truncate">{baseName(project)}</span>
    </Button>
  )
}
