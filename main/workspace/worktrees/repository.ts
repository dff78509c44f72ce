import { resolve } from 'node:path'
import { FlotillaError } from '../../../shared/errors.ts'
import type { Repository } from '../../../shared/worktree.ts'
import { GitError, type GitOptions, git, gitList, runGit } from '../git.ts'

/** The first that can merge without a checkout. */
const OLDEST_GIT = { major: 2, minor: 38 }

export class NoRepository extends FlotillaError {
  constructor(project: string) {
    super('input', `${project} is not in a git repository, so it cannot have a worktree.`)
  }
}

/** The repository that a project lies in. It throws, with the reason, if the project cannot have a worktree. */
export async function findRepository(project: string): Promise<Repository> {
  const at = { cwd: project }
  const paths = await git(
    ['rev-parse', '--path-format=absolute', '--show-toplevel', '--git-common-dir', '--show-prefix'],
    at,
  ).catch((error: unknown) => {
    const none = error instanceof GitError && /not a git repository|in a work tree/.test(error.message)
    throw none ? new NoRepository(project) : error
  })
  // An old git echoes the option that it does not know.
  const [top = '', gitDir = '', prefix = ''] = paths
    .split('\n')
    .filter((line) => !line.startsWith('--path-format'))
  const [version, entries, ignored] = await Promise.all([
    git(['version'], at),
    gitList(['ls-files', '-z', '--stage'], { cwd: top }),
    prefix && runGit(['check-ignore', '--quiet', '--', `./${prefix}`], { cwd: top, ok: [0, 1] }),
  ])
  const [major = 0, minor = 0] = /(\d+)\.(\d+)/.exec(version)?.slice(1).map(Number) ?? []
  if (major === OLDEST_GIT.major ? minor < OLDEST_GIT.minor : major < OLDEST_GIT.major)
    throw refusal(
      `Worktrees need git ${OLDEST_GIT.major}.${OLDEST_GIT.minor} or later, and this is ${major}.${minor}.`,
    )
  const submodule = entries.find((entry) => entry.startsWith('160000 '))?.split('\t')[1]
  if (submodule)
    throw refusal(`A repository with submodules cannot have a worktree, and ${submodule} is one.`)
  if (ignored && ignored.status === 0)
    throw refusal(`Git ignores the folder ${prefix}, so a worktree would hold none of its files.`)
  return { top: resolve(top), gitDir: resolve(gitDir), prefix }
}

function refusal(why: string): FlotillaError {
  return new FlotillaError('input', why)
}

/** An index of Flotilla's own must be whole and in one file, and a line end is no reason to fail. */
const PLAIN = {
  'core.splitIndex': 'false',
  'core.untrackedCache': 'false',
  'core.sparseCheckout': 'false',
  'core.ignoreStat': 'false',
  'core.safecrlf': 'false',
  'index.sparse': 'false',
}

/** Runs git in the user's own checkout. */
export function inProject({ top }: Repository): GitOptions {
  return { cwd: top, config: PLAIN }
}

/**
 * Runs git on the files in `root`. An agent can rewrite a worktree's `.git` file and its folder in the
 * repository, and so choose programs for git to run. This reads neither.
 */
export function inFolder({ top, gitDir }: Repository, root: string): GitOptions {
  return { cwd: root, checkout: top, config: PLAIN, env: { GIT_DIR: gitDir, GIT_WORK_TREE: root } }
}

export function withIndex(at: GitOptions, index: string): GitOptions {
  return { ...at, env: { ...at.env, GIT_INDEX_FILE: index } }
}
