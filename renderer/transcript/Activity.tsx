import type { ReactNode } from 'react'
import { useApp, useStore } from '../store/store.ts'
import { MarkIcon } from '../ui/MarkIcon.tsx'
import { ProgressBar } from '../ui/ProgressBar.tsx'
import { Spinner } from '../ui/Spinner.tsx'
import { describeProgress, type ProgressText } from './describe-progress.ts'

const PAUSED: ProgressText = { label: 'Paused', detail: null, fraction: null }

/** The last line of a running task: what it is doing or waiting for. */
export function Activity(): ReactNode {
  const progress = useStore(({ view }) => view?.progress ?? null)
  const asking = useStore(({ view }) => Boolean(view?.state.ask))
  const paused = useApp((app) => app.paused)
  // The ask's card and the row of a running tool or check each show their own wait.
  if (asking || progress?.phase === 'tool' || progress?.phase === 'check') return null
  const { label, detail, fraction } = paused ? PAUSED : describeProgress(progress)
  const held =
    paused || progress?.phase === 'waiting' || progress?.phase === 'queued' || progress?.phase === 'spend'
  return (
    <div className="activity row">
      {held ? <MarkIcon mark="waiting" decorative /> : <Spinner />}
      <span role="status" aria-live="polite">
        {label}
      </span>
      {fraction !== null && <ProgressBar label={label} fraction={fraction} />}
      {detail && <span className="hint truncate">{detail}</span>}
    </div>
  )
}
