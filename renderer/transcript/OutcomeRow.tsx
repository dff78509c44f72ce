import { CirclePause, CircleStop } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Outcome } from '../../shared/events.ts'
import { describeOutcome } from '../../shared/transcript.ts'
import { focusComposer, followTranscript, showDialog } from '../store/actions.ts'
import { useStore } from '../store/store.ts'
import { useCommand } from '../store/use-command.ts'
import { Button } from '../ui/Button.tsx'
import { ErrorText } from '../ui/ErrorText.tsx'
import { MarkIcon } from '../ui/MarkIcon.tsx'
import { RETRY_HINT } from './Actions.tsx'
import { type NextStep, nextSteps } from './next-steps.ts'

const KINDS = {
  failed: { label: 'Task failed', icon: <MarkIcon mark="failed" decorative /> },
  completed: { label: 'Task ended', icon: <CirclePause size={14} /> },
  stopped: { label: 'Task stopped', icon: <CirclePause size={14} /> },
  cancelled: { label: 'Task cancelled', icon: <CircleStop size={14} /> },
}

interface Props {
  session: string
  outcome: Outcome
  /** Only the outcome that ends the transcript offers the next step. */
  latest: boolean
}

export function OutcomeRow({ session, outcome, latest }: Props): ReactNode {
  const { run, pending, error } = useCommand()
  const { label, icon } = KINDS[outcome.outcome]

  async function goOn(type: 'task.resume' | 'task.retry' | 'session.fresh-start'): Promise<void> {
    if (pending || !(await run({ type, session })).ok) return
    followTranscript()
    focusComposer()
  }

  const steps: Record<NextStep, { label: string; hint?: string; onClick(): void }> = {
    resume: { label: 'Resume', onClick: () => goOn('task.resume') },
    continue: { label: 'Continue', onClick: () => goOn('task.resume') },
    retry: { label: 'Retry', hint: RETRY_HINT, onClick: () => goOn('task.retry') },
    'choose-model': { label: 'Choose model', onClick: chooseModel },
    'fresh-start': {
      label: 'Fresh start',
      hint: 'Begin a new conversation in this session. The old one is kept.',
      onClick: () => goOn('session.fresh-start'),
    },
    settings: { label: 'Settings', onClick: () => showDialog('settings') },
  }

  return (
    <article className="outcome" aria-label={label} data-outcome={outcome.outcome} data-latest={latest}>
      {icon}
      <div className="outcome-body">
        <p>{describeOutcome(outcome)}</p>
        {latest && (
          <div className="row">
            {nextSteps(outcome).map((step) => (
              <Button key={step} title={steps[step].hint} onClick={steps[step].onClick}>
                {steps[step].label}
              </Button>
            ))}
          </div>
        )}
        {latest && <ErrorText error={error} />}
      </div>
    </article>
  )
}

/** Changing the app's model would not help a session that has its own. */
function chooseModel(): void {
  if (useStore.getState().view?.state.model) useStore.setState({ modelMenuOpen: true })
  else showDialog('models')
}
