import { Ban, Check, Hand, Minus } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Rule } from '../../shared/rules.ts'

export const VERDICT_TEXT = {
  allow: { label: 'Allow', icon: Check },
  ask: { label: 'Ask', icon: Hand },
  deny: { label: 'Deny', icon: Ban },
}

/** Null is for a command that no rule matches. */
export function VerdictTag({ verdict }: { verdict: Rule['verdict'] | null }): ReactNode {
  const { label, icon: Icon } = verdict ? VERDICT_TEXT[verdict] : { label: 'None', icon: Minus }
  return (
    <span className="verdict" data-verdict={verdict}>
      <Icon size={12} />
      {label}
    </span>
  )
}
