import './hooks.css'
import type { ReactNode } from 'react'
import type { Runnable } from '../../shared/trust.ts'
import { revealHidden } from '../ui/format.ts'

/** Nothing here is cut short or hidden, since the user agrees to what it shows. */
export function Runnables({ label, runs }: { label: string; runs: Runnable[] }): ReactNode {
  return (
    <ul className="runnables" aria-label={label}>
      {runs.map(({ kind, name, about, command }) => (
        <li key={`${kind} ${name} ${command}`}>
          <span className="runnable-kind hint">{kind}</span>
          <p>
            <span className="runnable-name">{revealHidden(name)}</span>{' '}
            <span className="hint">{revealHidden(about)}</span>
          </p>
          {command !== undefined && <pre className="hook-code">{revealHidden(command)}</pre>}
        </li>
      ))}
    </ul>
  )
}
