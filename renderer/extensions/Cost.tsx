import type { ReactNode } from 'react'
import { type ExtensionEntry, tokensOf } from '../../shared/extensions.ts'
import { plural } from '../ui/format.ts'

/** The sum under a list. */
export function Cost({
  entries,
  children,
}: {
  entries: readonly ExtensionEntry[] | null
  children: ReactNode
}): ReactNode {
  if (!entries?.some(({ state }) => state === 'loaded')) return null
  return (
    <p className="extension-note hint">
      About {plural(tokensOf(entries), 'token')} in all. {children}
    </p>
  )
}
