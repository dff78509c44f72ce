import './api.css'
import { Cable } from 'lucide-react'
import type { ReactNode } from 'react'
import type { ApiOrigin } from '../../shared/api.ts'
import { Calls } from '../inspector/Calls.tsx'
import { stopTask } from '../store/actions.ts'
import { useApp } from '../store/store.ts'
import { Button } from '../ui/Button.tsx'
import { CopyButton } from '../ui/CopyButton.tsx'

/** What stands in the composer's place. */
export function ApiDock({ session, api }: { session: string; api: ApiOrigin }): ReactNode {
  const running = useApp((app) => app.rows.some(({ id, inTask }) => id === session && inTask))
  return (
    <div className="dock">
      <section className="dock-notice api-dock row" aria-label="Read-only session">
        <Cable size={14} />
        <p
          className="grow truncate"
          title={`Another program made these calls. Their session id is ${api.source}.`}
        >
          Read-only · {api.source === 'explicit' ? 'named' : 'inferred as'} <code>{api.name}</code>
        </p>
        <CopyButton label="Copy session id" text={api.name} />
        {running && <Button onClick={stopTask}>Stop</Button>}
      </section>
    </div>
  )
}

/** Such a session has no limits, tools or changes of its own. */
export function ApiInspector({ session }: { session: string }): ReactNode {
  return (
    <aside className="inspector" aria-label="Inspector">
      <div className="bar">
        <h2 className="api-inspector-title">Calls</h2>
      </div>
      <div className="inspector-body">
        <Calls key={session} session={session} />
      </div>
    </aside>
  )
}
