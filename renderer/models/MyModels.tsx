import { ChevronRight, RefreshCw } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { notify } from '../store/notices.ts'
import { useApp } from '../store/store.ts'
import { useCommand } from '../store/use-command.ts'
import { Button, IconButton } from '../ui/Button.tsx'
import { ErrorText } from '../ui/ErrorText.tsx'
import { plural } from '../ui/format.ts'
import { baseName } from '../ui/paths.ts'
import { Spinner } from '../ui/Spinner.tsx'
import { ModelRow } from './ModelRow.tsx'
import { showModels } from './pages.ts'

export function MyModels(): ReactNode {
  const models = useApp((app) => app.library.models)
  const [showOthers, setShowOthers] = useState(false)
  const { run, pending, error } = useCommand()
  // What the user brought stays in view even when it cannot be used.
  const { own = [], others = [] } = Object.groupBy(models ?? [], ({ problem, source }) =>
    problem === null || (problem.kind !== 'format' && ['added', 'downloaded'].includes(source))
      ? 'own'
      : 'others',
  )

  async function add(type: 'dialog.pick-model' | 'model.pick-folder'): Promise<void> {
    const picked = await run({ type })
    if (!picked.ok || picked.value === null) return
    const added = await run({ type: 'model.add', path: picked.value })
    if (added.ok) notify(`Added ${plural(added.value.length, 'model')} from “${baseName(picked.value)}”`)
  }

  return (
    <section className="stack">
      <header className="models-header row">
        <h3 className="grow">On this computer</h3>
        {(pending || models === null) && <Spinner />}
        <IconButton label="Search again" icon={RefreshCw} onClick={() => run({ type: 'model.refresh' })} />
        <Button onClick={() => add('model.pick-folder')}>Add folder…</Button>
        <Button onClick={() => add('dialog.pick-model')}>Add file…</Button>
      </header>
      <ErrorText error={error} />
      {own.length > 0 && (
        <ul className="catalogue" aria-label="My models">
          {own.map((model) => (
            <ModelRow key={model.path} model={model} />
          ))}
        </ul>
      )}
      {own.length === 0 && (
        <div className="models-empty stack" role="status">
          <strong>{models === null ? 'Looking for models…' : 'No models yet'}</strong>
          <p className="chooser-intro">
            Download one, or add a GGUF file from this computer or from a drive.
          </p>
          <Button look="primary" onClick={() => showModels('Get models')}>
            Get a model
          </Button>
        </div>
      )}
      <p className="hint">
        Models of LM Studio, Ollama, Jan, llama.cpp and the Hugging Face cache are found and used where they
        are. Flotilla never copies or deletes them.
      </p>
      {others.length > 0 && (
        <Button
          look="quiet"
          className="catalogue-more"
          aria-expanded={showOthers}
          onClick={() => setShowOthers(!showOthers)}
        >
          <ChevronRight className="chevron" size={14} /> {others.length} that Flotilla cannot run
        </Button>
      )}
      {showOthers && others.length > 0 && (
        <ul className="catalogue" aria-label="Models that cannot run">
          {others.map((model) => (
            <ModelRow key={model.path} model={model} />
          ))}
        </ul>
      )}
    </section>
  )
}
