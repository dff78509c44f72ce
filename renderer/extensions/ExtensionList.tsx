import './extensions.css'
import { CircleAlert, CircleCheck, CircleMinus, ShieldQuestion } from 'lucide-react'
import type { ReactNode } from 'react'
import type { ExtensionEntry, ExtensionState } from '../../shared/extensions.ts'
import { useApp } from '../store/store.ts'
import { formatCount, revealHidden } from '../ui/format.ts'
import { shortPath } from '../ui/paths.ts'
import { Spinner } from '../ui/Spinner.tsx'

const STATES: Record<ExtensionState, [label: string, icon: ReactNode]> = {
  loaded: ['Loaded', <CircleCheck key="icon" size={14} />],
  starting: ['Starting', <Spinner key="icon" />],
  off: ['Off', <CircleMinus key="icon" size={14} />],
  untrusted: ['Not trusted', <ShieldQuestion key="icon" size={14} />],
  failed: ['Failed', <CircleAlert key="icon" size={14} />],
}

interface Props<Entry> {
  label: string
  /** Null until they have arrived. */
  entries: readonly Entry[] | null
  /** Says what to do when there are none. */
  empty: ReactNode
  /** Controls at the end of an entry's row. */
  actions?(entry: Entry): ReactNode
  /** Drawn under an entry's row. */
  details?(entry: Entry): ReactNode
}

export function ExtensionList<Entry extends ExtensionEntry>(props: Props<Entry>): ReactNode {
  const { label, entries, empty, actions, details } = props
  const home = useApp((app) => app.home)
  if (entries === null) return <div className="extension-note" role="progressbar" aria-label={label} />
  if (entries.length === 0) return <p className="extension-note hint">{empty}</p>
  return (
    <ul className="extension-list" aria-label={label}>
      {entries.map((entry) => {
        const { id, name, description, scope, bundle, source, state, tokens, note } = entry
        const [stateName, icon] = STATES[state]
        return (
          <li key={id} data-state={state}>
            <span className="extension-state" role="img" aria-label={stateName} title={stateName}>
              {icon}
            </span>
            <div className="extension-text">
              <p className="row">
                <span className="extension-name truncate">{revealHidden(name)}</span>
                <span className="tag">
                  {bundle ?? (scope === 'project' ? 'Project' : scope === 'user' ? 'Yours' : 'Bundle')}
                </span>
              </p>
              {description && <p className="extension-description">{revealHidden(description)}</p>}
              <p className="hint">{shortPath(source, home)}</p>
              {note && <p className="extension-remark">{note}</p>}
            </div>
            <div className="extension-end row">
              {tokens !== null && <span className="hint">{formatCount(tokens)} tokens</span>}
              {actions?.(entry)}
            </div>
            <div className="extension-details">{details?.(entry)}</div>
          </li>
        )
      })}
    </ul>
  )
}
