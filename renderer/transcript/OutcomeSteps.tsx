import type { ReactNode } from 'react'
import type { Command } from '../../shared/commands.ts'
import type { Outcome } from '../../shared/events.ts'
import { raiseStep, renewSteps } from '../limits/remedies.ts'
import { useStatus } from '../limits/use-status.ts'
import { chooseModel } from '../missing/locate.ts'
import { focusComposer, followTranscript, showDialog } from '../store/actions.ts'
import { useStore } from '../store/store.ts'
import { useCommand } from '../store/use-command.ts'
import { Button } from '../ui/Button.tsx'
import { ErrorText } from '../ui/ErrorText.tsx'
import { RETRY_HINT } from './Actions.tsx'
import { type NextStep, nextSteps } from './next-steps.ts'

interface Step {
  label: string
  hint?: string
  onClick(): void
}

export function OutcomeSteps({ session, outcome }: { session: string; outcome: Outcome }): ReactNode {
  const { run, pending, error } = useCommand()
  const status = useStatus(session)
  const length = useStore(({ view }) => view?.state.limits.deadline_secs ?? null)
  const nextInput = useStore(({ view }) => view?.state.contextTokens ?? 0)

  async function goOn(...commands: Command[]): Promise<void> {
    if (pending) return
    for (const command of commands) if (!(await run(command)).ok) return
    followTranscript()
    focusComposer()
  }

  const resume: Command = { type: 'task.resume', session }
  const [extend, lift] = renewSteps(session, status?.deadlineInherited ? null : length)
  const ceiling = status?.nearestCeiling
  const raise = ceiling && raiseStep(ceiling, nextInput)
  const steps: Record<NextStep, Step | null | undefined> = {
    resume: { label: 'Resume', onClick: () => goOn(resume) },
    continue: { label: 'Continue', onClick: () => goOn(resume) },
    retry: { label: 'Retry', hint: RETRY_HINT, onClick: () => goOn({ type: 'task.retry', session }) },
    extend: { ...extend, onClick: () => goOn(extend.command) },
    lift: { ...lift, onClick: () => goOn(lift.command) },
    raise: raise && { ...raise, onClick: () => goOn(raise.command, resume) },
    limits: { label: 'Change limits', onClick: () => showDialog('limits') },
    'choose-model': { label: 'Choose model', onClick: chooseModel },
    'fresh-start': {
      label: 'Fresh start',
      hint: 'Begin a new conversation in this session. The old one is kept.',
      onClick: () => goOn({ type: 'session.fresh-start', session }),
    },
    settings: { label: 'Settings', onClick: () => showDialog('settings') },
  }
  // Until the status has come, the limit is taken to be as it was.
  const now = {
    deadlinePassed: status?.deadlinePassed ?? true,
    hasRoom: status !== null && (!ceiling || ceiling.spent + nextInput < ceiling.ceiling),
  }

  return (
    <>
      <div className="row">
        {nextSteps(outcome, now).map((name) => {
          const step = steps[name]
          return (
            step && (
              <Button key={name} title={step.hint} onClick={step.onClick}>
                {step.label}
              </Button>
            )
          )
        })}
      </div>
      <ErrorText error={error} />
    </>
  )
}
