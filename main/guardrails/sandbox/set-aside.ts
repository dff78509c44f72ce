/**
 * A mount can protect only what exists, and a placeholder would be a file left in the project. So a
 * protected path that a command creates, or a link that it replaces, is renamed afterwards.
 */
import { randomInt } from 'node:crypto'
import { lstat, readdir, readFile, readlink, rename, symlink } from 'node:fs/promises'
import { join } from 'node:path'

export interface Watched {
  path: string
  /** Where it led before the command. Null if there was nothing. */
  link: string | null
}

/** All that `git init`, `git clone`, naming an author and adding a remote write. */
const PLAIN_SETTING =
  /^\s*(\[(core|user|init|extensions|(remote|branch) "[^"\\]*")\]|(repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks|autocrlf|objectformat|refstorage|defaultbranch|name|email|url|fetch|remote|merge)\s*=[^\\]*)?\s*$/i

/** Those of the paths that no mount holds in place. */
export async function toWatch(paths: string[]): Promise<Watched[]> {
  const looks = paths.map(async (path) => {
    const stats = await lstat(path).catch(() => null)
    if (stats === null) return [{ path, link: null }]
    return stats.isSymbolicLink() ? [{ path, link: await readlink(path) }] : []
  })
  return (await Promise.all(looks)).flat()
}

/** Returns the new names. */
export async function setAside(watched: Watched[]): Promise<string[]> {
  const moves = watched.map(async ({ path, link }) => {
    if (link !== null && (await readlink(path).catch(() => null)) === link) return []
    const aside = `${path}.blocked-${randomInt(1000, 10_000)}`
    const moved = await rename(path, aside).then(
      () => [aside],
      () => [],
    )
    if (link !== null) await symlink(link, path).catch(() => {})
    return moved
  })
  return (await Promise.all(moves)).flat()
}

/** A command may begin a repository, but not one that makes the user's git run a program. */
export async function unsafeInNewRepository(project: string): Promise<Watched[]> {
  const folder = join(project, '.git')
  const stats = await lstat(folder).catch(() => null)
  if (stats === null) return []
  if (!stats.isDirectory()) return [{ path: folder, link: null }]
  const hooks = await readdir(join(folder, 'hooks')).catch(() => [])
  const config = await lstat(join(folder, 'config')).catch(() => null)
  const lines = config?.isFile() ? (await readFile(join(folder, 'config'), 'utf8')).split('\n') : null
  const hooksStats = await lstat(join(folder, 'hooks')).catch(() => null)
  const plainHooks = hooksStats?.isDirectory() && hooks.every((name) => name.endsWith('.sample'))
  const names = [
    'commondir',
    'config.worktree',
    ...(plainHooks ? [] : ['hooks']),
    ...(lines?.every((line) => PLAIN_SETTING.test(line)) ? [] : ['config']),
  ]
  return names.map((name) => ({ path: join(folder, name), link: null }))
}
