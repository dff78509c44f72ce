/** Finds a project's git folders without running git, and without believing what a command could have written. */
import { lstat, readFile, realpath } from 'node:fs/promises'
import { basename, dirname, join, resolve } from 'node:path'
import { absolutePath } from '../../workspace/paths.ts'

export interface Repository {
  /** The folder that holds `.git`: the project, or one above it. */
  top: string
  /** Holds this checkout's index and HEAD. */
  own: string
  /** Holds the objects, refs, hooks and config. It differs from `own` in a worktree. */
  common: string
}

const text = (path: string): Promise<string> => readFile(path, 'utf8').catch(() => '')
const real = (path: string): Promise<string | null> => realpath(path).catch(() => null)

export async function findRepository(top: string): Promise<Repository | null> {
  const entry = join(top, '.git')
  const stats = await lstat(entry).catch(() => null)
  if (stats === null) return dirname(top) === top ? null : findRepository(dirname(top))
  if (stats.isDirectory()) return { top, own: entry, common: entry }
  const pointer = stats.isFile() && /^gitdir: (.+)/.exec(await text(entry))?.[1]
  const own = pointer && (await real(resolve(top, pointer)))
  if (!own) return null

  // Only a git folder that points back belongs to this checkout. A command cannot forge that outside its reach.
  const common = dirname(dirname(own))
  const isWorktree = basename(dirname(own)) === 'worktrees' && (await text(join(common, 'HEAD'))) !== ''
  if (isWorktree && (await real(resolve(own, (await text(join(own, 'gitdir'))).trim()))) === entry)
    return { top, own, common }
  const [checkout] = valuesOf(await text(join(own, 'config')), 'worktree')
  return checkout && (await real(resolve(own, checkout))) === top ? { top, own, common: own } : null
}

export interface GitControls {
  /** Each can make git run a program, or look for its config elsewhere. */
  paths: string[]
  /** Other checkouts' git folders. The user's own git may create these at any time. */
  neighbours: string[]
}

export async function controlsOf({ top, own, common }: Repository): Promise<GitControls> {
  const config = await text(join(common, 'config'))
  const paths = [
    ...['config', 'config.worktree', 'commondir', 'hooks'].map((name) => join(common, name)),
    ...valuesOf(config, 'hooksPath').map((path) => absolutePath(top, path)),
    ...valuesOf(config, 'path').map((path) => absolutePath(common, path)),
    ...(own === common ? [] : ['config.worktree', 'commondir', 'gitdir'].map((name) => join(own, name))),
    ...(own === join(top, '.git') ? [] : [join(top, '.git')]),
  ]
  return { paths, neighbours: [join(common, 'worktrees'), join(common, 'modules'), join(own, 'modules')] }
}

function valuesOf(config: string, key: string): string[] {
  const lines = config.matchAll(new RegExp(`^[ \\t]*${key}[ \\t]*=[ \\t]*"?([^"\\r\\n]*[^"\\s])`, 'gim'))
  return [...lines].flatMap(([, value]) => value ?? [])
}
