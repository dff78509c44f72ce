import './memory.css'
import { Eye, Pencil, Plus, Trash2 } from 'lucide-react'
import { type ReactNode, useRef, useState } from 'react'
import type { MemoryEntry, MemoryScope } from '../../shared/briefing.ts'
import { useCommand } from '../store/use-command.ts'
import { Button, IconButton } from '../ui/Button.tsx'
import { ErrorText } from '../ui/ErrorText.tsx'
import { Cost } from './Cost.tsx'
import { ExtensionList } from './ExtensionList.tsx'
import { ExtensionPage, useExtensionProject } from './ExtensionPage.tsx'
import { MemoryForm } from './MemoryForm.tsx'
import { memoriesChanged, useMemories } from './use-memories.ts'

interface Removed {
  project: string | null
  scope: MemoryScope
  name: string
  text: string
}

const NEW = 'new'

export function MemoryPage(): ReactNode {
  const project = useExtensionProject()
  const reply = useMemories(project)
  const entries = reply?.ok ? reply.value : null
  /** The id of the entry that is open. */
  const [open, setOpen] = useState<string | null>(null)
  const [removed, setRemoved] = useState<Removed | null>(null)
  const addButton = useRef<HTMLButtonElement>(null)
  const { run, pending, error } = useCommand()
  const toggle = (id: string): void => setOpen(open === id ? null : id)

  function close(): void {
    setOpen(null)
    addButton.current?.focus()
  }

  async function remove({ scope, name, text }: MemoryEntry): Promise<void> {
    if (pending || scope === 'bundle' || !(await run({ type: 'memory.delete', project, scope, name })).ok)
      return
    setRemoved({ project, scope, name, text })
    memoriesChanged()
    addButton.current?.focus()
  }

  async function restore(entry: Removed): Promise<void> {
    if (pending || !(await run({ type: 'memory.save', ...entry })).ok) return
    setRemoved(null)
    memoriesChanged()
    addButton.current?.focus()
  }

  function actionsOf(entry: MemoryEntry): ReactNode {
    const { id, name, scope, state } = entry
    const bundled = scope === 'bundle'
    return (
      <>
        {state !== 'failed' && (
          <IconButton
            label={`${bundled ? 'Read' : 'Edit'} ${name}`}
            icon={bundled ? Eye : Pencil}
            aria-expanded={open === id}
            onClick={() => toggle(id)}
          />
        )}
        {!bundled && (
          <IconButton
            label={`Delete ${name}`}
            icon={Trash2}
            onClick={({ detail }) => detail < 2 && remove(entry)}
          />
        )}
      </>
    )
  }

  return (
    <ExtensionPage
      title="Memory"
      about="Facts that outlast a session. A new session is given the first line of each, and recalls the rest when it needs it."
      actions={
        <Button ref={addButton} aria-expanded={open === NEW} onClick={() => toggle(NEW)}>
          <Plus size={14} /> Add memory
        </Button>
      }
    >
      {open === NEW && <MemoryForm key={project} project={project} onClose={close} />}
      {removed && (
        <div className="extension-note row" role="status">
          <span className="grow hint truncate">Deleted {removed.name}.</span>
          {removed.text && (
            <Button look="quiet" onClick={() => restore(removed)}>
              Undo
            </Button>
          )}
        </div>
      )}
      <ErrorText error={reply?.ok === false ? reply.error.message : error} />
      <ExtensionList
        label="Memories"
        entries={entries}
        empty="None yet. Add one, or ask an agent to remember something."
        actions={actionsOf}
        details={(entry) =>
          open === entry.id && <MemoryForm project={project} entry={entry} onClose={close} />
        }
      />
      <Cost entries={entries}>A change reaches new sessions, and others at their next fresh start.</Cost>
    </ExtensionPage>
  )
}
