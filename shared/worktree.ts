/** A session's own git worktree. */
import { z } from 'zod'

const path = z.string().min(1).max(32_768)

/** Where a project lies in its repository. */
export const repositorySchema = z.object({
  /** The top of the user's own checkout. */
  top: path,
  /** The git folder that all of the repository's worktrees share. */
  gitDir: path,
  /** From the top to the project, with a closing slash. Empty when the project is the top. */
  prefix: z.string().max(32_768),
})
export type Repository = z.infer<typeof repositorySchema>

export interface Worktree {
  repository: Repository
  /** The top of the worktree, in the data folder. It never changes. */
  root: string
  /** The project's place in it, where tools work. */
  folder: string
  branch: string
  /** `planned`: not on disk yet. `made`: its set-up command has yet to pass. */
  phase: 'planned' | 'made' | 'ready' | 'removed'
}

export type WorktreeEvent = { type: 'worktree-changed'; worktree: Worktree }
