import './inspector.css'
import { Tabs } from 'radix-ui'
import type { ReactNode } from 'react'
import { choiceName } from '../../shared/model-name.ts'
import type { SessionState } from '../../shared/session-state.ts'
import { SessionMemory } from '../extensions/MemoryChoices.tsx'
import { Changes } from '../review/Changes.tsx'
import { showInspector } from '../store/actions.ts'
import { useApp, useStore } from '../store/store.ts'
import { plural } from '../ui/format.ts'
import { TabList } from '../ui/TabList.tsx'
import { Calls } from './Calls.tsx'
import { Children } from './Children.tsx'
import { Figure } from './Figure.tsx'
import { describeFlashAttention, describeMemory } from './figures.ts'
import { Jobs } from './Jobs.tsx'
import { Status } from './Status.tsx'
import { Tools } from './Tools.tsx'
import { Usage } from './Usage.tsx'

export function Inspector({ session }: { session: string }): ReactNode {
  const state = useStore(({ view }) => view?.state)
  const tab = useStore(({ inspectorTab }) => inspectorTab)
  return (
    <Tabs.Root
      asChild
      value={tab}
      onValueChange={(value) => showInspector(value === 'calls' || value === 'changes' ? value : 'status')}
    >
      <aside className="inspector" aria-label="Inspector">
        <div className="bar">
          <TabList className="inspector-tabs" aria-label="Inspector">
            <Tabs.Trigger value="status">Status</Tabs.Trigger>
            <Tabs.Trigger value="changes">Changes</Tabs.Trigger>
            <Tabs.Trigger value="calls">Calls</Tabs.Trigger>
          </TabList>
        </div>
        <Tabs.Content value="status" className="inspector-body">
          {state && (
            <>
              <Status session={session} state={state} />
              <Children session={session} />
              <Jobs session={session} />
              <Usage usage={state.usage} />
              <Model state={state} />
              <SessionMemory session={session} state={state} />
              <Tools session={session} />
            </>
          )}
        </Tabs.Content>
        <Tabs.Content value="changes" className="inspector-changes">
          {state && <Changes key={session} session={session} />}
        </Tabs.Content>
        <Tabs.Content value="calls" className="inspector-body">
          {state && <Calls key={session} session={session} />}
        </Tabs.Content>
      </aside>
    </Tabs.Root>
  )
}

function Model({ state }: { state: SessionState }): ReactNode {
  const choice = useApp((app) => state.model ?? app.settings)
  // The last task may have run on another model than the next one will.
  const model = state.window?.model ?? choiceName(choice)
  const resident = useApp((app) => app.inMemory.find(({ name }) => name === model))
  const loaded = resident?.loaded
  return (
    <section>
      <dl>
        <Figure name="Model" value={model} />
        {model === choiceName(choice) && choice.endpoint !== null ? (
          <Figure name="Engine" value="Endpoint" />
        ) : (
          <>
            <Figure
              name="Device"
              value={loaded && `${loaded.device} · ${plural(loaded.threads, 'thread')}`}
            />
            <Figure name="Profile" value={loaded?.profile} />
            <Figure
              name="Memory"
              value={describeMemory(resident)}
              title="An estimate, for the weights and the slots."
            />
            {loaded && <Figure name="Slots" value={`${loaded.busySlots} of ${loaded.slots} busy`} />}
            {loaded && (
              <Figure
                name="Flash attention"
                value={describeFlashAttention(loaded.flashAttention)}
                title="On Auto it is measured while the model is idle, and the next load takes the faster."
              />
            )}
          </>
        )}
      </dl>
      {resident?.notices.map((notice) => (
        <p key={notice} className="hint">
          {notice}
        </p>
      ))}
    </section>
  )
}
