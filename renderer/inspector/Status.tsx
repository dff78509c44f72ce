import './status.css'
import type { ReactNode } from 'react'
import type { SessionStatus } from '../../shared/limit-commands.ts'
import { describeCheck } from '../../shared/limits.ts'
import type { SessionState } from '../../shared/session-state.ts'
import type { StatusReport } from '../../shared/status.ts'
import { CheckIcon } from '../limits/CheckIcon.tsx'
import { useFailedTrial } from '../limits/use-checks.ts'
import { useStatus } from '../limits/use-status.ts'
import { showDialog } from '../store/actions.ts'
import { useStore } from '../store/store.ts'
import { Button } from '../ui/Button.tsx'
import { dotted, formatClock } from '../ui/format.ts'
import { formatInstant } from '../ui/instants.ts'
import { ProgressBar } from '../ui/ProgressBar.tsx'
import { Context } from './Context.tsx'
import { Figure } from './Figure.tsx'
import {
  describeAllowance,
  describeSpeed,
  describeSpend,
  describeTimeLeft,
  describeTokens,
  describeTurns,
  describeUncounted,
} from './figures.ts'

const NEARLY_SPENT = 0.8

/** Draws the report that the model gets from `session-status`. */
export function Status({ session, state }: { session: string; state: SessionState }): ReactNode {
  const status = useStatus(session, { clocks: true })
  if (status === null) return null
  const { report } = status
  return (
    <>
      <Context session={session} state={state} context={report.context} />
      <Task state={state} status={status} />
      <Finishing state={state} report={report} />
      <Spend spend={report.spend} />
    </>
  )
}

function Task({ state, status }: { state: SessionState; status: SessionStatus }): ReactNode {
  const { time, turns, tokens } = status.report
  const { task } = state
  const speed = useStore(({ view }) => describeSpeed(state, view?.progress ?? null))
  const onEndpoint = useStore(({ view }) => view?.facts.usedEndpoint ?? false)
  // Between tasks the report has no task clock, and the last task's length is shown.
  const lastMs = task?.endedAt ? task.endedAt - task.startedAt : null
  const ms = time.task_elapsed_secs === 'unknown' ? lastMs : time.task_elapsed_secs * 1000
  return (
    <section className="inspector-figures">
      <dl>
        <Figure name="Time" value={ms === null ? null : formatClock(ms)} />
        <Figure name="Deadline" value={describeTimeLeft(status)} />
      </dl>
      {time.deadline !== 'none' && (
        <p className="hint">
          {dotted(formatInstant(Date.parse(time.deadline.at)), status.deadlineInherited && 'inherited')}
        </p>
      )}
      <dl>
        <Figure name="Turns" value={describeTurns(turns)} />
        <Figure
          name="Tokens"
          value={describeTokens(tokens)}
          title="Input and output of the whole session. Kept is the share of the input that was not read again."
        />
      </dl>
      {tokens.unreported_calls > 0 && <p className="hint">{describeUncounted(tokens, onEndpoint)}</p>}
      <dl>
        <Figure name="Speed" value={speed} />
      </dl>
    </section>
  )
}

function Finishing({ state, report }: { state: SessionState; report: StatusReport }): ReactNode {
  const command = state.limits.done_check?.command
  const last = useStore(({ view }) => view?.facts.lastCheck)
  const failedTrial = useFailedTrial(state.project, command)
  const ran = last && last.command === command ? last : null
  if (report.keep_working === 'none' && report.done_check === 'none') return null
  return (
    <section className="inspector-figures">
      {report.done_check !== 'none' && (
        <>
          <dl>
            <Figure name="Check" value={ran ? describeCheck(ran.run).replace('check ', '') : 'not run yet'} />
          </dl>
          <p className="inspector-check" title={command}>
            {ran && <CheckIcon run={ran.run} />} <code className="truncate">{command}</code>
          </p>
          {failedTrial && !ran && <p className="hint">Failed when tried, {formatInstant(failedTrial.at)}</p>}
        </>
      )}
      <dl>
        {report.done_check !== 'none' && (
          <Figure name="Retries" value={describeAllowance(report.done_check)} />
        )}
        {report.keep_working !== 'none' && (
          <Figure name="Keep working" value={describeAllowance(report.keep_working)} />
        )}
      </dl>
    </section>
  )
}

function Spend({ spend: { tokens, ceiling, machine } }: { spend: StatusReport['spend'] }): ReactNode {
  return (
    <section className="inspector-spend">
      <Spent name="Spend" of="Session ceiling used" tokens={tokens} ceiling={ceiling} />
      {machine !== 'none' && (
        <Spent name="Today" of="Daily ceiling used" tokens={machine.tokens_today} ceiling={machine.ceiling} />
      )}
      <Button onClick={() => showDialog('usage')}>Usage by day</Button>
    </section>
  )
}

interface SpentProps {
  name: string
  /** The meter's name. */
  of: string
  tokens: number
  ceiling: number | 'none'
}

function Spent({ name, of, tokens, ceiling }: SpentProps): ReactNode {
  const fraction = ceiling === 'none' ? null : tokens / ceiling
  return (
    <div data-nearly-full={fraction !== null && fraction >= NEARLY_SPENT}>
      <dl>
        <Figure name={name} value={describeSpend(tokens, ceiling)} />
      </dl>
      {fraction !== null && <ProgressBar kind="meter" label={of} fraction={fraction} />}
    </div>
  )
}
