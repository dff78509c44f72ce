import './sandbox.css'
import { ShieldAlert, ShieldOff } from 'lucide-react'
import type { ReactNode } from 'react'
import { OBSTACLE_LABELS, type SandboxReport } from '../../shared/sandbox.ts'
import { showProjectSettings } from '../store/dialog-pages.ts'
import { useStore } from '../store/store.ts'
import { Button } from '../ui/Button.tsx'

interface Props {
  report: SandboxReport | undefined
}

/** On a command's row: that it ran outside the sandbox, or what the sandbox kept from it. */
export function SandboxTag({ report }: Props): ReactNode {
  if (report === undefined) return null
  if (!report.on)
    return (
      <span className="sandbox-tag" title={report.why}>
        <ShieldOff size={12} /> No sandbox{' '}
      </span>
    )
  return (
    report.obstacle && (
      <span className="sandbox-tag" data-blocked title="The sandbox kept something from this command.">
        <ShieldAlert size={12} /> {OBSTACLE_LABELS[report.obstacle]}{' '}
      </span>
    )
  )
}

/** Under an opened command: the way on from what its tag says. */
export function SandboxNote({ report, check = false }: Props & { check?: boolean }): ReactNode {
  const project = useStore(({ view }) => view?.state.project ?? null)
  if (report === undefined || (report.on && !report.obstacle)) return null
  if (!report.on) return <p className="sandbox-note hint">{report.why}</p>
  return (
    <div className="sandbox-note row">
      <p className="grow hint">
        {check
          ? 'The project can allow more in the sandbox.'
          : 'The agent can ask to run it outside the sandbox, or the project can allow more.'}
      </p>
      {project !== null && (
        <Button onClick={() => showProjectSettings(project, 'Sandbox')}>Allow more…</Button>
      )}
    </div>
  )
}
