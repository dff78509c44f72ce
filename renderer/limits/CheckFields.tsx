import { Play, Square } from 'lucide-react'
import type { ReactNode } from 'react'
import { DEFAULT_CHECK, type DoneCheck } from '../../shared/limits.ts'
import { formatNumber } from '../../shared/wording.ts'
import { act } from '../store/actions.ts'
import { useCommand } from '../store/use-command.ts'
import { updateProject, useProject } from '../store/use-project.ts'
import { Button } from '../ui/Button.tsx'
import { isNone } from '../ui/ceiling.ts'
import { ErrorText } from '../ui/ErrorText.tsx'
import { formatLength, readCommand, readRetries, readTimeout } from './fields.ts'
import { LimitField } from './LimitField.tsx'
import type { LimitsOwner } from './LimitsForm.tsx'
import { TrialView } from './TrialView.tsx'
import { useChecks } from './use-checks.ts'

interface Props extends LimitsOwner {
  project: string
  check: DoneCheck | null
  onChange(check: DoneCheck | null): void
}

export function CheckFields({ check, onChange, session, project, mode }: Props): ReactNode {
  const { suggested, trial } = useChecks(project)
  const remembered = useProject(project)?.last_check ?? null
  const { run, error } = useCommand()
  const trying = trial?.run === null
  const offered = [...new Set([...suggested, remembered?.command ?? []].flat())]

  function withCommand(command: string): DoneCheck {
    return { ...DEFAULT_CHECK, ...(command === remembered?.command && remembered), ...check, command }
  }

  function choose(next: DoneCheck | null): void {
    onChange(next)
    if (next) void updateProject(project, { last_check: next })
  }

  // One button, so that it keeps the focus as it turns from Try to Stop and back.
  const action = (text: string): ReactNode => (
    <Button
      title={trying ? undefined : 'Run it now, to learn whether it already fails'}
      disabled={!trying && isNone(text)}
      onClick={() =>
        trying
          ? act({ type: 'check.stop', project })
          : run({ type: 'check.try', project, session, mode, check: withCommand(text) })
      }
    >
      {trying ? <Square size={10} fill="currentColor" /> : <Play size={12} />} {trying ? 'Stop' : 'Try'}
    </Button>
  )

  return (
    <>
      <LimitField
        look="wide"
        code
        label="Done check"
        hint={
          mode === 'plan'
            ? 'A task in Plan mode changes nothing, so it skips this and keep working.'
            : 'A command that must exit with 0 before a task counts as done.'
        }
        placeholder="None"
        text={check?.command ?? ''}
        read={readCommand}
        onChange={(command) => choose(command === null ? null : withCommand(command))}
        action={action}
      />
      <ErrorText error={error} />
      {offered.length > 0 && (
        <fieldset className="check-offers row" aria-label="Suggested checks">
          <span className="hint">Suggested</span>
          {offered.map((command) => (
            <button
              key={command}
              type="button"
              aria-pressed={command === check?.command}
              onClick={() => choose(command === check?.command ? null : withCommand(command))}
            >
              <code className="truncate">{command}</code>
              {command === remembered?.command && check === null && <span className="hint">last used</span>}
            </button>
          ))}
        </fieldset>
      )}
      {trial && (trying || trial.command === check?.command) && <TrialView key={trial.at} trial={trial} />}
      {check && (
        <>
          <LimitField
            look="part"
            label="Retries"
            hint="How often a failure goes back to the model. 0 only observes."
            text={formatNumber(check.limit)}
            read={readRetries}
            onChange={(limit) => choose({ ...check, limit })}
          />
          <LimitField
            look="part"
            label="Timeout"
            hint="A run that takes longer counts as failed."
            text={formatLength(check.timeout_secs)}
            read={readTimeout}
            onChange={(timeout_secs) => choose({ ...check, timeout_secs })}
          />
        </>
      )}
    </>
  )
}
