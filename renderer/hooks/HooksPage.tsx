import './hooks.css'
import { ChevronRight, Pencil, Plus, Trash2 } from 'lucide-react'
import { type ReactNode, useRef, useState } from 'react'
import type { Hook, HookEntry, HookRun } from '../../shared/hooks.ts'
import { ExtensionList } from '../extensions/ExtensionList.tsx'
import { ExtensionPage, useExtensionProject } from '../extensions/ExtensionPage.tsx'
import { useExtensionsRevision } from '../store/revision.ts'
import { useApp } from '../store/store.ts'
import { useAnswer } from '../store/use-answer.ts'
import { useCommand } from '../store/use-command.ts'
import { Button, IconButton } from '../ui/Button.tsx'
import { ErrorText } from '../ui/ErrorText.tsx'
import { revealHidden } from '../ui/format.ts'
import { HookForm } from './HookForm.tsx'
import { TrustedProjects } from './TrustedProjects.tsx'
import { TrustNotice } from './TrustNotice.tsx'

const TIME = new Intl.DateTimeFormat('en-US', { timeStyle: 'medium', hourCycle: 'h23' })

export function HooksPage(): ReactNode {
  const project = useExtensionProject()
  // A row changes as its task goes on, which is when hooks run.
  const news = useApp((app) => JSON.stringify([app.settings.hooks, app.rows.filter(({ busy }) => busy)]))
  const reply = useAnswer({ type: 'hooks.list', project }, `${useExtensionsRevision()} ${news}`)
  const [editing, setEditing] = useState<string | null>(null)
  const [removed, setRemoved] = useState<Hook | null>(null)
  const addButton = useRef<HTMLButtonElement>(null)
  const { run, pending, error } = useCommand()

  function closeForm(): void {
    setEditing(null)
    addButton.current?.focus()
  }

  async function remove(hook: Hook): Promise<void> {
    if (pending || !(await run({ type: 'hooks.remove', id: hook.id })).ok) return
    setRemoved(hook)
    closeForm()
  }

  async function restore(hook: Hook): Promise<void> {
    if (pending || !(await run({ type: 'hooks.save', hook })).ok) return
    setRemoved(null)
    closeForm()
  }

  function actions({ id, scope, hook }: HookEntry): ReactNode {
    if (scope !== 'user' || hook === null) return null
    return (
      <>
        <IconButton label={`Edit the hook ${hook.id}`} icon={Pencil} onClick={() => setEditing(id)} />
        <IconButton label={`Remove the hook ${hook.id}`} icon={Trash2} onClick={() => remove(hook)} />
      </>
    )
  }

  function details({ id, hook, runs }: HookEntry): ReactNode {
    if (hook === null) return null
    if (editing === id) return <HookForm hook={hook} onClose={closeForm} />
    return (
      <>
        <pre className="hook-code">{revealHidden(hook.command)}</pre>
        {runs.length > 0 && <Runs runs={runs} />}
      </>
    )
  }

  return (
    <>
      <ExtensionPage
        title="Hooks"
        about="Commands that hear of a session’s events, and can steer, deny or stop it. They cost only the tokens of what they tell the model, counted here for their recent runs."
        actions={
          <Button
            ref={addButton}
            aria-expanded={editing === 'new'}
            onClick={() => setEditing(editing === 'new' ? null : 'new')}
          >
            <Plus size={14} /> Add hook
          </Button>
        }
      >
        {project !== null && <TrustNotice project={project} folder={project} always />}
        {editing === 'new' && <HookForm onClose={closeForm} />}
        <ExtensionList
          label="Hooks"
          entries={reply?.ok ? reply.value : reply && []}
          empty="None yet. Add one here, or put a project’s own in its .flotilla/hooks.yaml."
          actions={actions}
          details={details}
        />
        {removed && (
          <div className="extension-note row" role="status">
            <span className="grow hint truncate">Removed {removed.id}.</span>
            <Button look="quiet" onClick={() => restore(removed)}>
              Undo
            </Button>
          </div>
        )}
        <ErrorText error={error ?? (reply?.ok === false ? reply.error.message : null)} />
      </ExtensionPage>
      <TrustedProjects />
    </>
  )
}

function Runs({ runs }: { runs: HookRun[] }): ReactNode {
  return (
    <details className="hook-details">
      <summary>
        <ChevronRight className="chevron" size={12} /> Recent runs
      </summary>
      <ul className="hook-runs hint">
        {runs.map(({ at, ms, session, actions, error }) => (
          <li key={`${at} ${session}`}>
            <span>{TIME.format(at)}</span>
            <span className="truncate">{session}</span>
            <span className={error ? 'hook-failed' : undefined}>
              {error ?? (actions.join(', ') || 'no action')}
            </span>
            <span>{ms} ms</span>
          </li>
        ))}
      </ul>
    </details>
  )
}
