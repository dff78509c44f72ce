import { Check, ChevronRight } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { CatalogueModel, Download } from '../../shared/models.ts'
import { useApp } from '../store/store.ts'
import { useCommand } from '../store/use-command.ts'
import { Button } from '../ui/Button.tsx'
import { ErrorText } from '../ui/ErrorText.tsx'
import { dotted, formatBytes } from '../ui/format.ts'
import { ProgressBar } from '../ui/ProgressBar.tsx'
import { describeDownload, isInUse } from './describe.ts'

export function Catalogue(): ReactNode {
  const catalogue = useApp((app) => app.catalogue)
  const downloading = useApp((app) => app.download?.id)
  const [all, setAll] = useState(false)
  const prominent = (model: CatalogueModel): boolean =>
    model.recommended || model.path !== null || model.id === downloading
  const shown = catalogue
    .filter((model) => all || prominent(model))
    .sort((a, b) => Number(b.recommended) - Number(a.recommended))
  return (
    <div className="stack">
      <p className="chooser-intro">One download from Hugging Face. After that, everything works offline.</p>
      {shown.length > 0 && (
        <ul className="catalogue" aria-label="Models">
          {shown.map((model) => (
            <ModelRow key={model.id} model={model} />
          ))}
        </ul>
      )}
      {!catalogue.every(prominent) && (
        <Button look="quiet" className="catalogue-more" aria-expanded={all} onClick={() => setAll(!all)}>
          <ChevronRight className="chevron" size={14} /> Other models
        </Button>
      )}
    </div>
  )
}

function ModelRow({ model }: { model: CatalogueModel }): ReactNode {
  const download = useApp((app) => (app.download?.id === model.id ? app.download : null))
  const anyActive = useApp((app) => app.download !== null && app.download.state !== 'failed')
  const inUse = useApp((app) => isInUse(model, app.settings))
  const { run, error } = useCommand()
  const active = download?.state === 'failed' ? null : download
  const failure = download?.state === 'failed' ? download.error.message : null
  const verb = failure ? 'Retry' : model.path ? 'Use' : 'Download'

  function action(): ReactNode {
    if (active)
      return (
        <Button aria-label="Cancel download" onClick={() => run({ type: 'model.cancel-download' })}>
          Cancel
        </Button>
      )
    if (inUse)
      return (
        <span className="catalogue-in-use row">
          <Check size={14} /> In use
        </span>
      )
    return (
      <Button
        look={model.recommended ? 'primary' : 'plain'}
        aria-label={`${verb} ${model.name}`}
        disabled={anyActive}
        onClick={() =>
          run(
            model.path
              ? { type: 'model.use-file', path: model.path }
              : { type: 'model.download', id: model.id },
          )
        }
      >
        {verb}
      </Button>
    )
  }

  return (
    <li className="stack">
      <div className="row">
        <div className="grow">
          <div className="row">
            <strong className="truncate">{model.name}</strong>
            {model.recommended && <span className="tag">Recommended</span>}
          </div>
          <div className="hint">
            {dotted(
              formatBytes(model.bytes),
              `for ${model.memoryGb} GB of memory`,
              model.path && 'downloaded',
            )}
          </div>
        </div>
        {action()}
      </div>
      {active && <DownloadProgress download={active} />}
      <ErrorText error={failure ?? error} />
    </li>
  )
}

function DownloadProgress({ download }: { download: Exclude<Download, { state: 'failed' }> }): ReactNode {
  const running = download.state === 'downloading'
  return (
    <div className="catalogue-progress">
      <ProgressBar
        label="Download progress"
        fraction={running && download.total ? download.done / download.total : null}
      />
      <div className="hint">{running ? describeDownload(download) : 'Checking the download…'}</div>
    </div>
  )
}
