import type { ReactNode } from 'react'
import type { History } from './use-history.ts'

export function RecalledNote({
  history: { recalled },
  draft,
}: {
  history: History
  draft: string
}): ReactNode {
  if (!recalled) return null
  return (
    <p className="composer-history hint" role="status">
      Earlier prompt {recalled.position} of {recalled.count}
      {draft && ' · Esc returns to your draft'}
    </p>
  )
}
