import type { ReactNode } from 'react'
import { useApp } from '../store/store.ts'
import { Button } from '../ui/Button.tsx'
import { ModelRow } from './ModelRow.tsx'
import { showModels } from './pages.ts'

const MOST_SHOWN = 3

/** For the first run: somebody who has a model already needs no download. */
export function FoundModels(): ReactNode {
  const usable = (useApp((app) => app.library.models) ?? [])
    .filter(({ problem }) => problem === null)
    .sort((a, b) => Number(b.fit?.fits) - Number(a.fit?.fits))
  if (usable.length === 0) return null
  return (
    <section className="stack">
      <div className="row">
        <strong className="grow">Already on this computer</strong>
        {usable.length > MOST_SHOWN && (
          <Button look="quiet" onClick={() => showModels('My models')}>
            Show all {usable.length}
          </Button>
        )}
      </div>
      <ul className="catalogue" aria-label="Already on this computer">
        {usable.slice(0, MOST_SHOWN).map((model) => (
          <ModelRow key={model.path} model={model} brief />
        ))}
      </ul>
    </section>
  )
}
