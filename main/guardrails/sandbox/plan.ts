/** What one command may touch. It is worked out anew for each, so it follows the disk and the settings. */
import { existsSync } from 'node:fs'
import { basename, dirname, isAbsolute, join } from 'node:path'
import type { Allowances } from '../../../shared/sandbox.ts'
import type { Environment } from '../../workspace/commands/environment.ts'
import { absolutePath, isWithin, realPath } from '../../workspace/paths.ts'
import { buildCaches, keyPaths } from './home.ts'
import { controlsOf, findRepository, type Repository } from './repository.ts'
import { secretFiles } from './secret-files.ts'
import { sandboxVariables, type Variables } from './variables.ts'
import { hidden, locked, shown, type View, viewOf, type Wish, writable } from './view.ts'

export interface Setting {
  /** Both with links resolved. */
  project: string
  dataDir: string
  home: string
  /** The temporary folder, as the command sees it. */
  tmp: string
  platform: NodeJS.Platform
  env: Environment
  allowances: Allowances
  /** The folders of skills, which stay readable inside a hidden folder. */
  lent?: string[]
  /** What this system's sandbox needs. Every other wish comes after these. */
  system: Wish[]
  /** Whether the session's own work made the file, which is then no secret of the user's. */
  isOwn(file: string): Promise<boolean>
}

export interface Plan extends Variables {
  view: View
  network: boolean
  repository: Repository | null
  /** Git's hooks and config, whether they exist or not. */
  controls: string[]
  /** The project's files that read as empty, or not at all. */
  secrets: string[]
}

export async function planFor(setting: Setting): Promise<Plan> {
  const { project, dataDir, home, tmp, platform, env, allowances, lent = [] } = setting
  const repository = await findRepository(project)
  const strange = [join(project, '.git')].filter((entry) => existsSync(entry))
  const controls = repository ? await controlsOf(repository) : { paths: strange, neighbours: [] }
  // A worktree may link to what its main checkout has installed.
  const isWorktree = repository && repository.own !== repository.common
  const checkouts = isWorktree && basename(repository.common) === '.git' ? [dirname(repository.common)] : []
  const [keys, secrets] = await Promise.all([
    keysOutside(setting),
    secretsIn([project, ...checkouts, ...lent], setting),
  ])
  const caches = buildCaches(home, env, platform, tmp)
  const programs = (env.PATH ?? '').split(':').filter((path) => isAbsolute(path) && !isWithin(project, path))
  const allowed = (paths: string[]): string[] =>
    paths.map((path) => absolutePath(project, path)).filter((path) => !isWithin(dataDir, path))
  // A command could turn a path in the project into a link to anywhere.
  const beyond = (path: string): boolean => !isWithin(project, path)

  const view = await viewOf([
    ...caches.writable.map(writable),
    ...programs.flatMap((path) => [locked(path), ...(isWithin(dataDir, path) ? [] : [shown(path)])]),
    ...checkouts.map(shown),
    // The project may be a subfolder of a worktree in the hidden data folder.
    ...(isWorktree && repository.top !== project ? [shown(repository.top)] : []),
    ...lent.map(shown),
    ...setting.system,
    ...[...keys, ...secrets].map(hidden),
    ...allowed(allowances.readable)
      .filter((path) => beyond(path) || secrets.includes(path))
      .map(shown),
    ...allowed(allowances.writable).filter(beyond).map(writable),
    writable(project),
    ...(repository ? [writable(repository.common), writable(repository.own)] : []),
    ...[...controls.paths, ...controls.neighbours, join(project, '.flotilla')].map(locked),
    ...checkouts.map((checkout) => locked(join(checkout, '.flotilla'))),
    hidden(dataDir),
  ])
  const variables = sandboxVariables(env, allowances, tmp)
  return {
    view,
    env: { ...variables.env, ...caches.env },
    withheld: variables.withheld,
    network: allowances.network,
    repository,
    controls: controls.paths,
    secrets,
  }
}

/** A project of dotfiles, which the home folder links into, keeps its files. */
async function keysOutside({ project, home, env, platform }: Setting): Promise<string[]> {
  const keys = await keyPaths(home, env, platform)
  if (isWithin(project, home)) return keys
  const targets = await Promise.all(keys.map((path) => realPath(path).catch(() => path)))
  return targets.filter((path) => !isWithin(project, path))
}

async function secretsIn(roots: string[], { allowances, isOwn }: Setting): Promise<string[]> {
  if (allowances.secrets) return []
  const files = (await Promise.all(roots.map(secretFiles))).flat()
  const own = await Promise.all(files.map(isOwn))
  return files.filter((_, index) => !own[index])
}
