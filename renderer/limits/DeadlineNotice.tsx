import { TimerOff } from 'lucide-react'
import type { ReactNode } from 'react'
import { isUpkeep } from '../../shared/transcript.ts'
import { act, focusComposer } from '../store/actions.ts'
import { useStore } from '../store/store.ts'
import { Button } from '../ui/Button.tsx'
import { formatInstant } from '../ui/instants.ts'
import { renewSteps } from './remedies.ts'
import { useStatus } from './use-status.ts'

/** For a deadline that passed with no task to stop. The outcome of a stopped task has the same steps. */
export function DeadlineNotice({ session }: { session: string }): ReactNode {
  const status = useStatus(session)
  const length = useStore(({ view }) => view?.state.limits.deadline_secs ?? null)
  const said = useStore(({ view }) => {
    const last = view?.items.findLast((item) => !isUpkeep(item))
    return last?.kind === 'outcome' && 'stoppedBy' in last.outcome && last.outcome.stoppedBy === 'deadline'
  })
  if (said || !status?.deadlinePassed) return null
  const { deadline, task_elapsed_secs } = status.report.time
  if (deadline === 'none' || task_elapsed_secs !== 'unknown') return null
  return (
    <div className="dock-notice deadline-notice row" role="status">
      <TimerOff size={14} />
      <span className="grow" title="No task can run until it is extended or lifted.">
        {status.deadlineInherited ? 'The parent’s' : 'The'} deadline passed at{' '}
        {formatInstant(Date.parse(deadline.at))}.
      </span>
      {renewSteps(session, status.deadlineInherited ? null : length).map(({ label, hint, command }) => (
        <Button key={label} title={hint} onClick={() => act(command).then(focusComposer)}>
          {label}
        </Button>
      ))}
    </div>
  )
}
