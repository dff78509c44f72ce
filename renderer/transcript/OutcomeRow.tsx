import { CirclePause, CircleStop } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Outcome } from '../../shared/events.ts'
import { describeOutcome } from '../../shared/outcome.ts'
import { useIsApi } from '../store/use-api.ts'
import { MarkIcon } from '../ui/MarkIcon.tsx'
import { OutcomeSteps } from './OutcomeSteps.tsx'

const FAILED = <MarkIcon mark="failed" decorative />
const KINDS = {
  failed: { label: 'Task failed', icon: FAILED, look: 'failed' },
  unmet: { label: 'Check failing', icon: FAILED, look: 'failed' },
  completed: { label: 'Task ended', icon: <CirclePause size={14} />, look: 'stopped' },
  stopped: { label: 'Task stopped', icon: <CirclePause size={14} />, look: 'stopped' },
  cancelled: { label: 'Task cancelled', icon: <CircleStop size={14} />, look: 'cancelled' },
}

interface Props {
  session: string
  outcome: Outcome
  /** Only the outcome that ends the transcript offers the next step. */
  latest: boolean
}

export function OutcomeRow({ session, outcome, latest }: Props): ReactNode {
  const isApi = useIsApi(session)
  const unmet = outcome.outcome === 'completed' && outcome.stoppedBy === undefined
  const { label, icon, look } = KINDS[unmet ? 'unmet' : outcome.outcome]
  return (
    <article className="outcome" aria-label={label} data-outcome={look} data-latest={latest}>
      {icon}
      <div className="outcome-body">
        <p>{describeOutcome(outcome)}</p>
        {latest && !isApi && <OutcomeSteps session={session} outcome={outcome} />}
      </div>
    </article>
  )
}
