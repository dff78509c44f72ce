import './limits.css'
import {
  Coins,
  FlaskConical,
  Gauge,
  ListOrdered,
  type LucideIcon,
  Repeat,
  Timer,
  TriangleAlert,
} from 'lucide-react'
import type { ReactNode } from 'react'
import type { Limits } from '../../shared/limits.ts'
import { showDialog } from '../store/actions.ts'
import { useStore } from '../store/store.ts'
import { Button } from '../ui/Button.tsx'
import { formatCount, plural } from '../ui/format.ts'
import { formatInstant } from '../ui/instants.ts'
import { formatLength } from './fields.ts'
import { LimitsDialog, type LimitsProps } from './LimitsDialog.tsx'
import { useFailedTrial } from './use-checks.ts'

/** The composer's button, and the dialog that it opens. */
export function LimitsControl(props: LimitsProps): ReactNode {
  const open = useStore(({ dialog }) => dialog === 'limits')
  return (
    <>
      <Button
        look="quiet"
        className="limits-button"
        aria-label="Limits"
        title="Limits"
        aria-haspopup="dialog"
        onClick={() => showDialog('limits')}
      >
        <Gauge size={14} /> <span>Limits</span>
      </Button>
      {open && <LimitsDialog {...props} />}
    </>
  )
}

/** The limits that are set, at a glance. */
export function LimitTags({ limits, project }: { limits: Limits; project: string | null }): ReactNode {
  const { deadline_secs: deadline, max_turns, max_tokens, keep_working: keep, done_check: check } = limits
  const deadlineAt = useStore(({ view }) => view?.state.deadlineAt ?? null)
  // From its first run on, the session knows better than a trial.
  const hasRun = useStore(({ view }) => view?.facts.lastCheck?.command === check?.command)
  const failing = useFailedTrial(project, check?.command) !== null && !hasRun
  if (!Object.values(limits).some(Boolean)) return null
  return (
    <ul className="limit-tags" aria-label="Limits that are set">
      {deadline && (
        <Tag icon={Timer} name="Deadline">
          {deadlineAt === null ? formatLength(deadline) : `until ${formatInstant(deadlineAt)}`}
        </Tag>
      )}
      {max_turns && (
        <Tag icon={ListOrdered} name="Turn cap">
          {plural(max_turns, 'turn')}
        </Tag>
      )}
      {max_tokens && (
        <Tag icon={Coins} name="Session ceiling">
          {formatCount(max_tokens)} tokens
        </Tag>
      )}
      {keep && (
        <Tag icon={Repeat} name="Keep working">
          keep working{keep.limit > 1 && ` ×${keep.limit}`}
        </Tag>
      )}
      {check && (
        <Tag icon={failing ? TriangleAlert : FlaskConical} name="Done check" warn={failing}>
          <span className="truncate">{check.command}</span>
          {failing && <span> · already failing</span>}
        </Tag>
      )}
    </ul>
  )
}

interface TagProps {
  icon: LucideIcon
  name: string
  warn?: boolean
  children: ReactNode
}

function Tag({ icon: Icon, name, warn, children }: TagProps): ReactNode {
  return (
    <li>
      {/* The keyboard has the Limits button. */}
      <button
        type="button"
        className="tag"
        tabIndex={-1}
        title={name}
        data-warn={warn}
        onClick={() => showDialog('limits')}
      >
        <Icon size={12} />
        <span className="spoken">{name}: </span>
        {children}
      </button>
    </li>
  )
}
