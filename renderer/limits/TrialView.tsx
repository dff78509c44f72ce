import '../ui/output.css'
import { ChevronRight } from 'lucide-react'
import { type ReactNode, useEffect, useRef, useState } from 'react'
import type { Trial } from '../../shared/limit-commands.ts'
import type { CheckRun } from '../../shared/limits.ts'
import { dotted, formatDuration } from '../ui/format.ts'
import { formatInstant } from '../ui/instants.ts'
import { plainOutput } from '../ui/output.ts'
import { ScrollBox } from '../ui/ScrollBox.tsx'
import { CheckIcon } from './CheckIcon.tsx'

function verdictOf(run: CheckRun | null): string {
  if (run === null) return 'Running'
  if (run.status === 'failed')
    return run.exitCode === null ? 'Already failing' : `Already failing (exit ${run.exitCode})`
  return { passed: 'Passing', 'timed-out': 'Timed out', stopped: 'Stopped' }[run.status]
}

/** A trial that is under way shows its output. An earlier one is a line until opened. */
export function TrialView({ trial: { run, at, output } }: { trial: Trial }): ReactNode {
  const [open, setOpen] = useState(run === null)
  const box = useRef<HTMLDivElement>(null)
  const text = plainOutput(run?.output ?? output)
  useEffect(() => {
    if (open) box.current?.scrollIntoView({ block: 'nearest' })
  }, [open])
  useEffect(() => {
    if (open && text) box.current?.scrollTo({ top: box.current.scrollHeight })
  }, [open, text])
  return (
    <div className="trial">
      <button type="button" className="row" aria-expanded={open} onClick={() => setOpen(!open)}>
        <CheckIcon run={run} />
        <span aria-live="polite">{verdictOf(run)}</span>{' '}
        <span className="hint">{run && dotted(`tried ${formatInstant(at)}`, formatDuration(run.ms))}</span>
        <ChevronRight className="chevron" size={12} />
      </button>
      {open && (
        <ScrollBox ref={box} className="output" label="Output of the check">
          <pre>{text || (run ? 'No output.' : 'No output yet.')}</pre>
        </ScrollBox>
      )}
    </div>
  )
}
