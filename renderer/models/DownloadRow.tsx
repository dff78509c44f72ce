import { Trash2 } from 'lucide-react'
import type { ReactNode } from 'react'
import { useApp } from '../store/store.ts'
import { useCommand } from '../store/use-command.ts'
import { Button, IconButton } from '../ui/Button.tsx'
import { ErrorText } from '../ui/ErrorText.tsx'
import { formatBytes } from '../ui/format.ts'
import { ProgressBar } from '../ui/ProgressBar.tsx'
import { describeDownload } from './describe.ts'

interface Props {
  id: string
  name: string
  tag?: string | false
  primary?: boolean
  /** Stands in for the button once the model is here. */
  arrived?: ReactNode
  children?: ReactNode
}

/** A model that can be downloaded, in whatever state its download is. */
export function DownloadRow({ id, name, tag, primary, arrived, children }: Props): ReactNode {
  const download = useApp((app) => (app.download?.id === id ? app.download : null))
  const anyActive = useApp((app) => app.download !== null && app.download.state !== 'failed')
  const unfinished = useApp((app) => app.library.unfinished.find((other) => other.id === id))
  const { run, error } = useCommand()
  const active = download?.state === 'failed' ? null : download
  const failure = download?.state === 'failed' ? download.error.message : null
  const verb = active ? 'Pause' : failure ? 'Retry' : unfinished ? 'Resume' : 'Download'
  const figures = active?.state === 'downloading' ? active : active ? null : unfinished

  return (
    <li className="stack" aria-label={name}>
      <div className="row">
        <div className="grow model-facts">
          <div className="row">
            <strong className="truncate">{name}</strong>
            {tag && <span className="tag">{tag}</span>}
          </div>
          {children}
        </div>
        {!active && (unfinished || (failure && !children)) && (
          <IconButton
            label={`Discard the download of ${name}`}
            icon={Trash2}
            onClick={() => run({ type: 'model.discard-download', id })}
          />
        )}
        {(verb === 'Download' && arrived) || (
          <Button
            look={primary && !active ? 'primary' : 'plain'}
            aria-label={`${verb} ${name}`}
            disabled={anyActive && !active}
            onClick={() => run(active ? { type: 'model.cancel-download' } : { type: 'model.download', id })}
          >
            {verb}
          </Button>
        )}
      </div>
      {(active || unfinished) && (
        <div className="catalogue-progress" data-paused={!active}>
          <ProgressBar
            label="Download progress"
            fraction={figures?.total ? figures.done / figures.total : null}
          />
          <div className="hint">
            {active?.state === 'downloading' && describeDownload(active)}
            {active?.state === 'verifying' && 'Checking the download…'}
            {!active &&
              unfinished &&
              `${failure ? 'Stopped' : 'Paused'} at ${formatBytes(unfinished.done)} of ${formatBytes(unfinished.total)}`}
          </div>
        </div>
      )}
      <ErrorText error={failure ?? (active ? null : error)} />
    </li>
  )
}
