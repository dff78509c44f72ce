import type { CommandOf } from '../../shared/commands.ts'
import { CHAT_KIND, DEFAULT_KIND } from '../../shared/kinds.ts'
import type { SessionRow } from '../../shared/rail.ts'
import type { Settings } from '../../shared/settings.ts'
import { type Repository, wantsWorktree } from '../../shared/worktree.ts'
import { checkProject } from '../fleet/project.ts'
import { findRepository } from '../workspace/worktrees/repository.ts'

/** The repository that a new session takes a worktree of. Only a worktree that was asked for can be refused. */
export async function repositoryToTake(
  { project, kind = DEFAULT_KIND, worktree }: Omit<CommandOf<'session.start'>, 'type'>,
  rows: SessionRow[],
  { kinds }: Settings,
): Promise<Repository | undefined> {
  if (project === null || kind === CHAT_KIND) return undefined
  checkProject(project, 'Choose another folder.')
  if (worktree === false) return undefined
  if (worktree) return findRepository(project)
  return wantsWorktree({ project, kind }, rows, kinds)
    ? findRepository(project).catch(() => undefined)
    : undefined
}
