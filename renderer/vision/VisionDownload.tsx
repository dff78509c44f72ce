import type { ReactNode } from 'react'
import { VISION_MODEL_ID } from '../../shared/library.ts'
import { describeDownload } from '../models/describe.ts'
import { useApp } from '../store/store.ts'
import { useCommand } from '../store/use-command.ts'
import { Button } from '../ui/Button.tsx'
import { ErrorText } from '../ui/ErrorText.tsx'
import { formatBytes } from '../ui/format.ts'
import { ProgressBar } from '../ui/ProgressBar.tsx'

/** Offers the catalogue's small vision model, until it is here. */
export function VisionDownload(): ReactNode {
  const model = useApp((app) => app.catalogue.find(({ id }) => id === VISION_MODEL_ID))
  const download = useApp((app) => app.download)
  const { run, error } = useCommand()
  if (model === undefined || model.path !== null) return null
  const own = download?.id === model.id ? download : null
  const active = own?.state === 'failed' ? null : own
  const failure = own?.state === 'failed' ? own.error.message : null
  const otherActive = own === null && download !== null && download.state !== 'failed'
  const verb = active ? 'Pause' : failure ? 'Retry' : 'Download'
  const offer = `A small vision model: ${formatBytes(model.bytes + model.projectorBytes)} from Hugging Face.`
  const doing =
    active?.state === 'downloading' ? describeDownload(active) : active && 'Checking the download…'
  return (
    <div className="setting">
      <div>
        <p className="setting-name">{model.name}</p>
        <p className="hint">{doing ?? (otherActive ? 'Another model is downloading.' : offer)}</p>
      </div>
      <Button
        aria-label={`${verb} ${model.name}`}
        disabled={otherActive}
        onClick={() =>
          run(active ? { type: 'model.cancel-download' } : { type: 'model.download', id: model.id })
        }
      >
        {verb}
      </Button>
      {active && (
        <ProgressBar
          label="Download progress"
          fraction={active.state === 'downloading' && active.total ? active.done / active.total : null}
        />
      )}
      <ErrorText error={failure ?? error} />
    </div>
  )
}
