import './memory.css'
import { Bookmark } from 'lucide-react'
import { Popover } from 'radix-ui'
import type { ReactNode } from 'react'
import {
  choiceOf,
  type MemoryChoices,
  type MemoryEntry,
  type MemoryUse,
  withChoice,
} from '../../shared/briefing.ts'
import type { SessionState } from '../../shared/session-state.ts'
import { act } from '../store/actions.ts'
import { Button } from '../ui/Button.tsx'
import { Disclosure } from '../ui/Disclosure.tsx'
import { useMemories } from './use-memories.ts'

/** A choice goes by name, so two entries with one name are one row. */
function useChoosable(project: string | null): MemoryEntry[] {
  const reply = useMemories(project)
  const loaded = reply?.ok ? reply.value.filter(({ state }) => state === 'loaded') : []
  return loaded.filter((entry) => loaded.find(({ name }) => name === entry.name) === entry)
}

function inUse(entries: MemoryEntry[], choices: MemoryChoices): string {
  return `${entries.filter(({ name }) => choiceOf(choices, name) !== 'mute').length} of ${entries.length}`
}

interface ListProps {
  entries: MemoryEntry[]
  choices: MemoryChoices
  onChoose(name: string, use: MemoryUse | null): void
}

function ChoiceList({ entries, choices, onChoose }: ListProps): ReactNode {
  return (
    <ul className="memory-choices">
      {entries.map(({ name, description }) => (
        <li key={name} className="row">
          <span className="grow truncate" title={description}>
            {name}
          </span>
          <select
            className="input"
            aria-label={name}
            value={choiceOf(choices, name) ?? ''}
            onChange={({ target: { value } }) =>
              onChoose(name, value === 'preload' || value === 'mute' ? value : null)
            }
          >
            <option value="">List</option>
            <option value="preload">Preload</option>
            <option value="mute">Mute</option>
          </select>
        </li>
      ))}
    </ul>
  )
}

export function SessionMemory({ session, state }: { session: string; state: SessionState }): ReactNode {
  const entries = useChoosable(state.project)
  if (entries.length === 0) return null
  return (
    <section aria-label="Memory entries">
      <Disclosure name="Memories" value={inUse(entries, state.memories)}>
        <ChoiceList
          entries={entries}
          choices={state.memories}
          onChoose={(name, use) => act({ type: 'memory.choose', session, name, use })}
        />
        <p className="hint">
          It holds from the next turn. What the model has read stays until a fresh start.
        </p>
      </Disclosure>
    </section>
  )
}

interface NewProps {
  project: string | null
  choices: MemoryChoices
  onChange(choices: MemoryChoices): void
}

export function NewSessionMemory({ project, choices, onChange }: NewProps): ReactNode {
  const entries = useChoosable(project)
  if (entries.length === 0) return null
  const count = inUse(entries, choices)
  return (
    <Popover.Root>
      <Popover.Trigger asChild>
        <Button look="quiet" className="memory-button" title="Memories for this session">
          <Bookmark size={14} /> Memories: {count}
        </Button>
      </Popover.Trigger>
      <Popover.Portal>
        <Popover.Content
          className="menu memory-popover"
          aria-label="Memories for this session"
          align="start"
          sideOffset={4}
          collisionPadding={8}
        >
          <p className="hint">
            The model gets the first line of a listed memory, all of a preloaded one, and none of a muted one.
          </p>
          <ChoiceList
            entries={entries}
            choices={choices}
            onChoose={(name, use) => onChange(withChoice(choices, name, use))}
          />
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  )
}
