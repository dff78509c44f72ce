import './limits.css'
import { Switch } from 'radix-ui'
import { type ReactNode, useId } from 'react'
import { KEEP_WORKING_MESSAGE, type Limits } from '../../shared/limits.ts'
import type { Mode } from '../../shared/settings.ts'
import { formatNumber } from '../../shared/wording.ts'
import { useApp } from '../store/store.ts'
import { CheckFields } from './CheckFields.tsx'
import { formatLength, readCeiling, readDeadline, readMessage, readTimes, readTurns } from './fields.ts'
import { LimitField } from './LimitField.tsx'
import type { EditedLimits } from './use-edited.ts'

/** Whose limits they are, which is also where a check is tried. */
export interface LimitsOwner {
  /** Null for a session that has not started. */
  session: string | null
  project: string | null
  mode: Mode
}

interface Props extends LimitsOwner, Pick<EditedLimits, 'limits' | 'change'> {
  /** When the session's own deadline falls, in words. */
  deadlineNote?: string
}

const countText = (count: number | null): string => (count === null ? '' : formatNumber(count))

export function LimitsForm({ limits, change, deadlineNote, session, project, mode }: Props): ReactNode {
  const appTurns = useApp((app) => app.settings.max_turns)
  const { deadline_secs: deadline } = limits
  return (
    <>
      <LimitField
        label="Deadline"
        hint={deadlineNote ?? `Such as 30m or 2h, from ${session ? 'now' : 'the start of the session'}.`}
        placeholder="None"
        text={deadline === null ? '' : formatLength(deadline)}
        read={readDeadline}
        onChange={(deadline_secs) => change({ deadline_secs })}
      />
      <LimitField
        label="Turn cap"
        hint="A task stops after this many turns and offers to continue."
        placeholder={formatNumber(appTurns)}
        text={countText(limits.max_turns)}
        read={readTurns}
        onChange={(max_turns) => change({ max_turns })}
      />
      <LimitField
        label="Session ceiling"
        hint="Tokens that the session and its children may spend, such as 200k."
        placeholder="None"
        text={countText(limits.max_tokens)}
        read={readCeiling}
        onChange={(max_tokens) => change({ max_tokens })}
      />
      <KeepWorking keep={limits.keep_working} onChange={(keep_working) => change({ keep_working })} />
      {project === null && (
        <div className="setting">
          <div>
            <p className="setting-name">Done check</p>
            <p className="hint">It needs a project folder to run in.</p>
          </div>
        </div>
      )}
      {project !== null && (
        <CheckFields
          check={limits.done_check}
          onChange={(done_check) => change({ done_check })}
          {...{ session, project, mode }}
        />
      )}
    </>
  )
}

type Keep = Limits['keep_working']

function KeepWorking({ keep, onChange }: { keep: Keep; onChange(keep: Keep): void }): ReactNode {
  const id = useId()
  return (
    <>
      <div className="setting">
        <div>
          <label htmlFor={id}>Keep working</label>
          <p className="hint" id={`${id}hint`}>
            Sends the model back to work when it answers.
          </p>
        </div>
        <Switch.Root
          id={id}
          className="switch"
          aria-describedby={`${id}hint`}
          checked={keep !== null}
          onCheckedChange={(on) => onChange(on ? { message: KEEP_WORKING_MESSAGE, limit: 1 } : null)}
        >
          <Switch.Thumb />
        </Switch.Root>
      </div>
      {keep && (
        <>
          <LimitField
            look="wide part"
            label="Message"
            text={keep.message}
            read={readMessage}
            onChange={(message) => onChange({ ...keep, message })}
          />
          <LimitField
            look="part"
            label="Times"
            hint="How often it is sent in one task."
            text={formatNumber(keep.limit)}
            read={readTimes}
            onChange={(limit) => onChange({ ...keep, limit })}
          />
        </>
      )}
    </>
  )
}
