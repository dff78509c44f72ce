import './undo.css'
import { ChevronRight } from 'lucide-react'
import type { ReactNode } from 'react'
import { HISTORY_LIMITS } from '../../shared/review.ts'
import { formatBytes } from '../ui/format.ts'

/** What the file history lacks: what has gone wrong in this session, and what it never keeps. */
export function Unrecorded({ gaps }: { gaps: string[] }): ReactNode {
  return (
    <div className="unrecorded">
      {gaps.map((gap) => (
        <p key={gap} className="changes-notice" role="note">
          {gap}
        </p>
      ))}
      <details className="hint">
        <summary>
          <ChevronRight className="chevron" size={12} />
          What is not recorded
        </summary>
        <p>
          What commands do outside the folder, in .git and node_modules, or to files that .gitignore names. No
          copy is kept of a file over {formatBytes(HISTORY_LIMITS.fileBytes)}, or of the largest files in a
          folder over {formatBytes(HISTORY_LIMITS.scanBytes)}.
        </p>
      </details>
    </div>
  )
}
