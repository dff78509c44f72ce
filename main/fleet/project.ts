import { existsSync, statSync } from 'node:fs'
import { isAbsolute } from 'node:path'
import { FlotillaError, messageOf } from '../../shared/errors.ts'
import type { Site } from '../../shared/trust.ts'
import type { Worktree } from '../../shared/worktree.ts'
import type { Lineage } from './permissions.ts'
import type { Session } from './session.ts'

/** The worktree that a session works in: its own, or its root's. */
export function worktreeOf(lineage: Lineage): Worktree | null {
  return lineage[0]?.project ? (lineage.at(-1)?.worktree ?? null) : null
}

/** Null for a chat. */
export function siteOf({ log: { state }, folder }: Session): Site | null {
  return state.project === null ? null : { project: state.project, folder: folder ?? state.project }
}

export function checkProject(path: string, advice = ''): void {
  const problem = problemOf(path)
  if (problem) throw new FlotillaError('folder', `The project folder ${path} ${problem}. ${advice}`.trim())
}

export function isLost(project: string): boolean {
  return problemOf(project) !== null
}

/** For a task under way, which must not go on in a folder that has gone, nor make it again by writing in it. */
export function checkFolders({ log, lineage }: Session): void {
  if (log.state.project !== null) checkProject(log.state.project)
  const worktree = worktreeOf(lineage)
  if (worktree?.phase === 'ready' && !existsSync(worktree.root))
    throw new FlotillaError(
      'folder',
      `The worktree ${worktree.root} has been deleted or moved. The next task makes a new one from the project.`,
    )
}

function problemOf(path: string): string | null {
  if (!isAbsolute(path)) return 'is not an absolute path'
  try {
    const stats = statSync(path, { throwIfNoEntry: false })
    if (stats === undefined) return 'does not exist'
    return stats.isDirectory() ? null : 'is a file, not a folder'
  } catch (error) {
    return `cannot be opened: ${messageOf(error)}`
  }
}
