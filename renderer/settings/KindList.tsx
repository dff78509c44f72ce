import type { ReactNode } from 'react'
import { allKinds, kindAllows, TOOL_NAMES } from '../../shared/kinds.ts'
import { useApp } from '../store/store.ts'
import { describeKind, kindLabel } from '../ui/kind-text.ts'

export function KindList(): ReactNode {
  const own = useApp((app) => app.settings.kinds)
  return (
    <>
      {[...allKinds(own)].map(([name, kind]) => {
        const tools = TOOL_NAMES.filter((tool) => kindAllows(kind, tool))
        return (
          <div key={name} className="setting">
            <div>
              <p className="setting-name truncate">{kindLabel(name)}</p>
              <p className="hint">{describeKind(kind)}</p>
            </div>
            <p className="setting-tools hint">
              {tools.length === TOOL_NAMES.length ? 'All tools' : tools.join(', ') || 'No tools'}
            </p>
          </div>
        )
      })}
      <p className="setting-note hint">
        Add your own under <code>kinds</code> in config.yaml.
      </p>
    </>
  )
}
