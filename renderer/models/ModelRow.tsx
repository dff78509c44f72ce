import { SlidersHorizontal, TriangleAlert } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { type LibraryModel, SOURCE_NAMES } from '../../shared/library.ts'
import { useApp } from '../store/store.ts'
import { useCommand } from '../store/use-command.ts'
import { Button, IconButton } from '../ui/Button.tsx'
import { ErrorText } from '../ui/ErrorText.tsx'
import { dotted, formatBytes } from '../ui/format.ts'
import { baseName, shortPath } from '../ui/paths.ts'
import { ModelSettingsForm } from './ModelSettingsForm.tsx'
import { FitLine, UseButton } from './parts.tsx'
import { TrialLine, TryButton } from './Trial.tsx'

/** `brief` leaves out all but choosing it. */
export function ModelRow({ model, brief = false }: { model: LibraryModel; brief?: boolean }): ReactNode {
  const { name, path, problem, fit } = model
  const home = useApp((app) => app.home)
  const [open, setOpen] = useState(false)
  const { run, error } = useCommand()
  const choice = { model: path, endpoint: null }
  const facts = dotted(
    SOURCE_NAMES[model.source],
    model.quantisation,
    model.bytes > 0 && formatBytes(model.bytes),
    Object.keys(model.settings).length > 0 && 'own settings',
  )

  async function locate(): Promise<void> {
    const picked = await run({ type: 'dialog.pick-model' })
    if (picked.ok && picked.value !== null)
      await run({ type: 'missing.move-model', from: path, to: picked.value })
  }

  return (
    <li className="stack" aria-label={name}>
      <div className="row">
        <div className="grow model-facts">
          <div className="row">
            <strong className="truncate" title={path}>
              {name}
            </strong>
            {model.projector && <span className="tag">Sees images</span>}
          </div>
          <div className="hint truncate">{facts}</div>
          {fit && <FitLine fit={fit} brief={brief} />}
          {!brief && <TrialLine choice={choice} stored={model.trial} />}
          {problem && (
            <p className="model-problem hint">
              <TriangleAlert size={12} /> {problem.message}
            </p>
          )}
        </div>
        {problem?.kind === 'missing' && /\.gguf$/i.test(path) && <Button onClick={locate}>Locate…</Button>}
        {!problem && !brief && <TryButton choice={choice} name={name} />}
        {!problem && (
          <UseButton choice={choice} name={name} onUse={() => run({ type: 'model.use-file', path })} />
        )}
        {!brief && (
          <IconButton
            label={`${problem ? 'Details' : 'Settings'} of ${name}`}
            icon={SlidersHorizontal}
            aria-expanded={open}
            onClick={() => setOpen(!open)}
          />
        )}
      </div>
      <ErrorText error={error} />
      {open && (
        <div className="model-details stack">
          {!problem && <ModelSettingsForm model={model} />}
          <div className="model-place hint">
            <p>{shortPath(path, home)}</p>
            {!problem && (
              <p>
                On the command line: <code>--model {/\s/.test(model.id) ? `"${model.id}"` : model.id}</code>
              </p>
            )}
          </div>
          <Removal model={model} />
        </div>
      )}
    </li>
  )
}

function Removal({ model: { path, source, addedAs, bytes, problem } }: { model: LibraryModel }): ReactNode {
  const [asking, setAsking] = useState(false)
  const { run, error } = useCommand()
  const remove = (): unknown => run({ type: 'model.remove', path })
  if (addedAs === null && (source !== 'downloaded' || problem?.kind === 'format')) return null
  return (
    <>
      {addedAs === null ? (
        <div className="row">
          {/* One button in both states, so that it keeps the focus. */}
          <Button onClick={() => setAsking(!asking)}>{asking ? 'Keep' : 'Delete…'}</Button>
          {asking && (
            <Button look="danger" onClick={remove}>
              Delete {formatBytes(bytes)} from disk
            </Button>
          )}
        </div>
      ) : (
        <div className="row">
          <Button onClick={remove}>Remove from library</Button>
          <span className="hint">
            {addedAs === path ? '' : `The other models in “${baseName(addedAs)}” leave too. `}No file is
            deleted.
          </span>
        </div>
      )}
      <ErrorText error={error} />
    </>
  )
}
