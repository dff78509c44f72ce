import { FolderGit2, FolderInput, GitCommitHorizontal, GitMerge, Trash2 } from 'lucide-react'
import type { SessionRow } from '../../shared/rail.ts'
import type { CommandSpec } from '../ui/command.ts'
import {
  applyWorktree,
  askAboutWorktree,
  commitWorktree,
  discardWorktree,
  handBack,
} from './worktree-actions.ts'

export function worktreeCommands(row: SessionRow | undefined): CommandSpec[] {
  const session = row?.id ?? ''
  const phase = row?.parent === null && !row.inTask ? row.worktree?.phase : undefined
  const when = phase === 'ready' || phase === 'made'
  return [
    {
      id: 'worktree-apply',
      label: 'Apply to project',
      icon: FolderInput,
      slash: 'apply',
      when,
      run: () => void applyWorktree(session),
    },
    {
      id: 'worktree-commit',
      label: 'Commit on the session’s branch',
      icon: GitCommitHorizontal,
      slash: 'commit',
      argument: 'message',
      when,
      run: (message) => void commitWorktree(session, message),
    },
    {
      id: 'worktree-merge',
      label: 'Merge the project into the worktree',
      icon: GitMerge,
      slash: 'merge',
      when: phase === 'ready',
      run: () => void handBack(session),
    },
    {
      id: 'worktree-discard',
      label: 'Discard the worktree',
      icon: Trash2,
      slash: 'discard',
      when,
      run: () => void discardWorktree(session),
    },
    {
      id: 'worktree-list',
      label: 'Worktrees',
      icon: FolderGit2,
      slash: 'worktrees',
      run: () => askAboutWorktree({ type: 'list' }),
    },
  ]
}
