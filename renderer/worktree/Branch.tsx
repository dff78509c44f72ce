import './worktree.css'
import { GitBranch } from 'lucide-react'
import type { ReactNode } from 'react'
import type { SessionRow } from '../../shared/rail.ts'
import { act } from '../store/actions.ts'
import { notify } from '../store/notices.ts'
import { Button } from '../ui/Button.tsx'

/** The branch of the session's worktree, in the header. */
export function Branch({ row: { worktree } }: { row: SessionRow }): ReactNode {
  if (worktree === undefined || worktree.phase === 'removed') return null
  const { branch } = worktree
  async function copy(): Promise<void> {
    if (await act({ type: 'clipboard.write', text: branch })) notify(`Copied ${branch}`)
  }
  return (
    <Button
      look="quiet"
      className="worktree-branch"
      aria-label={`Copy branch ${branch}`}
      title={`In a worktree, on the branch ${branch}\nClick to copy`}
      onClick={copy}
    >
      <GitBranch size={14} />
      <span className="truncate">{branch.replace(/^flotilla\//, '')}</span>
    </Button>
  )
}
