import { type ReactNode, useId } from 'react'
import { describeGrant, type Grant, type Scope } from '../../shared/approvals.ts'
import { revealHidden } from '../ui/format.ts'

const CHOICES: [Scope | undefined, label: string][] = [
  [undefined, 'Once'],
  ['session', 'For this session'],
  ['project', 'For this project'],
]

const WHO: Record<Scope, string> = {
  session: 'this session, its parent and their children',
  project: 'every session in this project',
}

interface Props {
  grant: Grant
  scope: Scope | undefined
  /** The session that asks has a parent, with which it shares its approvals. */
  child: boolean
  onChange(scope: Scope | undefined): void
}

/** How long an approval lasts, and what it then covers. */
export function ScopeChoice({ grant, scope, child, onChange }: Props): ReactNode {
  const name = useId()
  const who = scope === 'session' && !child ? 'this session and its children' : scope && WHO[scope]
  return (
    <div className="ask-scope" role="radiogroup" aria-label="How long the approval lasts">
      {CHOICES.map(([choice, label]) => (
        <label key={label}>
          <input type="radio" name={name} checked={choice === scope} onChange={() => onChange(choice)} />
          {label}
        </label>
      ))}
      <p className="hint" aria-live="polite">
        {who &&
          `Allows ${revealHidden(describeGrant(grant, true))}. It holds for ${who} until you revoke it in Settings.`}
      </p>
    </div>
  )
}
