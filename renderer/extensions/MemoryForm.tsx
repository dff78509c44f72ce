import { type ReactNode, useEffect, useRef, useState } from 'react'
import type { MemoryEntry, MemoryScope } from '../../shared/briefing.ts'
import { useCommand } from '../store/use-command.ts'
import { Button } from '../ui/Button.tsx'
import { ErrorText } from '../ui/ErrorText.tsx'
import { memoriesChanged } from './use-memories.ts'

/** What was typed and not saved, by entry, so that closing Settings loses none of it. */
const unsaved = new Map<string, { text: string; was: string | undefined }>()

interface Props {
  project: string | null
  /** Unset for a new one. */
  entry?: MemoryEntry
  onClose(): void
}

export function MemoryForm({ project, entry, onClose }: Props): ReactNode {
  const id = entry?.id ?? ''
  const [draft, setDraft] = useState(unsaved.get(id) ?? { text: entry?.text ?? '', was: entry?.text })
  const [chosen, setScope] = useState<MemoryScope>(project === null ? 'user' : 'project')
  const box = useRef<HTMLTextAreaElement>(null)
  const { run, pending, error, setError } = useCommand()
  const scope = entry?.scope ?? chosen

  useEffect(() => box.current?.focus(), [])

  function close(): void {
    unsaved.delete(id)
    onClose()
  }

  async function save(): Promise<void> {
    if (pending || scope === 'bundle') return
    const { ok } = await run({ type: 'memory.save', project, scope, name: entry?.name, ...draft })
    memoriesChanged()
    if (ok) close()
  }

  function edit(text: string): void {
    unsaved.set(id, { ...draft, text })
    setDraft({ ...draft, text })
    setError(null)
  }

  return (
    <form
      className="memory-form"
      aria-label={entry?.name ?? 'New memory'}
      onSubmit={(event) => {
        event.preventDefault()
        void save()
      }}
    >
      <textarea
        ref={box}
        className="input"
        aria-label="Text"
        placeholder="The tests need Postgres on port 5433."
        readOnly={scope === 'bundle'}
        value={draft.text}
        onChange={({ target }) => edit(target.value)}
        onKeyDown={({ key, metaKey, ctrlKey }) => key === 'Enter' && (metaKey || ctrlKey) && void save()}
      />
      <ErrorText error={error} />
      {scope !== 'bundle' && (
        <div className="row">
          {entry === undefined && (
            <select
              className="input"
              aria-label="Where it holds"
              value={scope}
              onChange={({ target }) => setScope(target.value === 'user' ? 'user' : 'project')}
            >
              {project !== null && <option value="project">This project</option>}
              <option value="user">All projects</option>
            </select>
          )}
          <span className="grow" />
          <Button onClick={close}>Cancel</Button>
          <Button type="submit" look="primary">
            Save
          </Button>
        </div>
      )}
    </form>
  )
}
