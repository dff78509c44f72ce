/** Where a session's instructions, skills and memories are looked for. */
import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, join, relative, sep } from 'node:path'
import type { Rule } from '../../shared/rules.ts'
import type { Worktree } from '../../shared/worktree.ts'
import { isWithin, realPath, shownPath } from '../workspace/paths.ts'
import type { Bundled } from './bundled.ts'

export interface Places {
  dataDir: string
  /** The user's own folder, also for a session in a worktree. A chat has none. */
  project: string | null
  worktree: Worktree | null
  rules: Rule[]
  bundled?: Bundled
}

/** The project's folder, or one above it. */
export interface Level {
  /** In a worktree there are two: its own, then the user's checkout, which has the files that git ignores. */
  copies: { folder: string; bound: string }[]
  /** Whether it is the project, or in the project's repository. */
  near: boolean
}

/** Outermost first. A link at a level may lead anywhere within its `bound`. */
export async function levelsOf({ project, worktree }: Places): Promise<Level[]> {
  if (project === null) return []
  const own = await realPath(project)
  const folders = [own]
  for (let folder = own; dirname(folder) !== folder; folder = dirname(folder)) folders.push(dirname(folder))
  const root = worktree && (await realPath(worktree.root))
  // A home folder that is a repository of dotfiles is not every project's top.
  const isTop = (folder: string): boolean => !isWithin(folder, homedir()) && existsSync(join(folder, '.git'))
  const top = worktree ? await realPath(worktree.repository.top) : (folders.find(isTop) ?? own)
  return folders.reverse().map((folder) => {
    if (!isWithin(top, folder)) return { copies: [{ folder, bound: folder }], near: false }
    const copy = root === null ? [] : [{ folder: join(root, relative(top, folder)), bound: root }]
    return { copies: [...copy, { folder, bound: top }], near: true }
  })
}

/** Where the session's tools work, with links resolved. */
export async function workingFolder({ project, worktree }: Places): Promise<string | null> {
  return project === null ? null : realPath(worktree?.folder ?? project)
}

/** The shortest way to write a path that `read` takes. */
export function pathForModel(folder: string | null, path: string): string {
  if (folder !== null && isWithin(folder, path)) return shownPath(folder, path)
  return isWithin(homedir(), path) ? `~/${relative(homedir(), path).replaceAll(sep, '/')}` : path
}
