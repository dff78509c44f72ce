/** A session's own git worktree: its state, its commands, and when a new session takes one. */

import { z } from 'zod'
import { command, path } from './command-parts.ts'
import { allKinds, type Kind, kindAllows } from './kinds.ts'
import type { SessionRow } from './rail.ts'
import { counted } from './wording.ts'

/** Where a project lies in its repository. */
export const repositorySchema = z.object({
  /** The top of the user's own checkout. */
  top: path,
  /** The git folder that all of the repository's worktrees share. */
  gitDir: path,
  /** From the top to the project, with a closing slash. Empty when the project is the top. */
  prefix: z.string().max(32_768),
  /** Set once the repository has moved: the name that its worktree's folder keeps. */
  rootName: z
    .string()
    .max(255)
    .regex(/^(?!\.\.?$)[^/\\]+$/)
    .optional(),
})
export type Repository = z.infer<typeof repositorySchema>

export type Applied = { type: 'applied' | 'conflict'; files: string[] }

/** What last happened to a worktree, until its next task. */
type WorktreeNews =
  | Applied
  | { type: 'committed'; commit: string }
  | { type: 'set-up-failed'; command: string; cause: string; output: string }
  | { type: 'removed'; branchKept: boolean }

export interface Worktree {
  repository: Repository
  /** The top of the worktree, in the data folder. It never changes. */
  root: string
  /** The project's place in it, where tools work. */
  folder: string
  branch: string
  /** `planned`: not on disk yet. `made`: its set-up command has yet to pass. */
  phase: 'planned' | 'made' | 'ready' | 'removed'
  news?: WorktreeNews
  /** When its work was last thrown away. What the session changed before then is no longer up for review. */
  discardedAt?: number
}

export type WorktreeEvent = { type: 'worktree-changed'; worktree: Worktree }

/** The worktree is being made, or its set-up command runs. */
export type WorktreeProgress = { phase: 'worktree' } | { phase: 'set-up'; command: string; output: string }

export interface WorktreeStatus {
  /** Whether its folder is on disk. */
  present: boolean
  /** Those that it has changed since it started or was last applied. */
  files: string[]
  /** It holds work that has been neither applied nor merged into a branch of the user's. */
  unmerged: boolean
  /** The user has committed all of it. */
  committed: boolean
  /** A discard would lose work. */
  atRisk: boolean
  /** Files whose conflicts were handed back and are still there. */
  unresolved: string[]
  /** Its branch begins with a commit of the user's uncommitted work. */
  startedDirty: boolean
}

export interface WorktreeEntry {
  /** That of the session that it was made for. */
  id: string
  /** Null once that session is gone. */
  title: string | null
  /** These are null for a folder that nothing is known of. */
  project: string | null
  branch: string | null
  folder: string
  busy: boolean
  bytes: number
  /** Null when git cannot tell, and `problem` then says why. */
  status: WorktreeStatus | null
  problem: string | null
}

const id = z.string().max(64).regex(/^\w+$/, { error: 'is not the id of a session' })

export const worktreeCommandSchema = z.discriminatedUnion('type', [
  /** Whether a new session in the project can take a worktree. */
  command('worktree.probe', { project: path }),
  command('worktree.status', { session: id }),
  command('worktree.apply', { session: id }),
  /** Merges the project into the worktree. With `send`, the agent is then asked to resolve the conflicts. */
  command('worktree.merge', { session: id, send: z.boolean() }),
  command('worktree.commit', {
    session: id,
    message: z.string().trim().min(1, { error: 'is empty' }).max(100_000),
  }),
  /** Without `force`, it is refused where work would be lost. */
  command('worktree.discard', { session: id, force: z.boolean() }),
  /** Removes the folder, and leaves unmerged work on the branch. */
  command('worktree.remove', { session: id }),
  command('worktree.skip-set-up', { session: id }),
  /** The ids of all worktrees, and then each one's entry, which takes longer. */
  command('worktree.list', {}),
  command('worktree.entry', { session: id }),
])
export type WorktreeCommand = z.infer<typeof worktreeCommandSchema>

export interface WorktreeResults {
  /** `refusal` says why a repository cannot have one. */
  'worktree.probe': { inRepository: boolean; refusal: string | null }
  'worktree.status': WorktreeStatus
  'worktree.apply': Applied
  /** The prompt that asks for the conflicts to be resolved, or null if there are none. */
  'worktree.merge': string | null
  'worktree.commit': { commit: string; branch: string }
  /** The branch, if it is kept. */
  'worktree.discard': string | null
  'worktree.remove': string | null
  'worktree.skip-set-up': null
  'worktree.list': string[]
  /** Null when it has gone meanwhile. */
  'worktree.entry': WorktreeEntry | null
}

/** Whether a new session of this kind takes a worktree unless told otherwise: another is writing in its project. */
export function wantsWorktree(
  { project, kind }: { project: string; kind: string },
  rows: readonly SessionRow[],
  ownKinds: Record<string, Kind>,
): boolean {
  const kinds = allKinds(ownKinds)
  const writes = (name: string): boolean =>
    ['write', 'edit', 'shell'].some((tool) => kindAllows(kinds.get(name) ?? {}, tool))
  const closed = (folder: string): string => folder.replaceAll('\\', '/').replace(/\/?$/, '/')
  const overlaps = (other: string): boolean =>
    closed(other).startsWith(closed(project)) || closed(project).startsWith(closed(other))
  return (
    writes(kind) &&
    rows.some(
      (row) =>
        row.busy &&
        !row.worktree &&
        row.mode !== 'plan' &&
        row.project &&
        overlaps(row.project) &&
        writes(row.kind),
    )
  )
}

const MAX_NAMED = 5

/** Files by name, for one line. */
export function namesOf(files: string[]): string {
  const more = files.length - MAX_NAMED
  return files.slice(0, MAX_NAMED).join(', ') + (more > 0 ? ` and ${more} more` : '')
}

/** What an entry holds, in a few words. */
export function describeHoldings({ status, problem }: WorktreeEntry): string {
  if (status === null) return problem ?? 'Unknown'
  const { files, unmerged, committed, present } = status
  if (!unmerged) return present ? 'Nothing unmerged' : 'Its folder is gone'
  if (committed) return 'Committed, not merged'
  if (files.length === 0) return 'Unmerged work on its branch'
  return `${counted(files.length, 'file')} not applied`
}
