import './review.css'
import type { ReactNode } from 'react'

/** The inspector's Changes tab. */
export function Changes({ session }: { session: string }): ReactNode {
  return (
    <div className="changes" data-session={session}>
      {/* Bars that concern the session as a whole go here, above the files. */}
      <p className="changes-empty">No changes yet.</p>
    </div>
  )
}
