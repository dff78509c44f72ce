import { FileMinus2, FilePen, FilePlus2 } from 'lucide-react'
import type { ReactNode } from 'react'
import type { ChangedFile, ChangeStat } from '../../shared/review.ts'
import { formatCount, revealHidden } from '../ui/format.ts'
import { baseName } from '../ui/paths.ts'

const ICONS = { created: FilePlus2, deleted: FileMinus2, changed: FilePen }

/** The name first and its folder after, so that a narrow column cuts the folder. */
export function FileName({ path }: { path: string }): ReactNode {
  const name = baseName(path)
  return (
    <span className="file-name grow truncate" title={path}>
      {revealHidden(name)} <span className="hint">{revealHidden(path.slice(0, -name.length - 1))}</span>
    </span>
  )
}

export function FileIcon({ status }: Pick<ChangedFile, 'status'>): ReactNode {
  const Icon = ICONS[status]
  return (
    <Icon
      className="file-icon"
      size={14}
      data-status={status}
      role="img"
      aria-label={status}
      aria-hidden={false}
    />
  )
}

export function LineCounts({ added, removed }: Pick<ChangeStat, 'added' | 'removed'>): ReactNode {
  return (
    <span className="diff-stat">
      {added > 0 && <span className="diff-added">+{formatCount(added)}</span>}{' '}
      {removed > 0 && <span className="diff-removed">−{formatCount(removed)}</span>}
    </span>
  )
}
