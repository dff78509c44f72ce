import { readdir, stat } from 'node:fs/promises'
import { join, relative } from 'node:path'
import type { Environment } from '../../workspace/commands/environment.ts'
import { gitList } from '../../workspace/git.ts'
import { isWithin } from '../../workspace/paths.ts'
import { isSecret } from '../place.ts'

const MAX_DEPTH = 3
const MAX_FOLDERS = 500
/** Other people's code, whose certificates and test keys it needs. */
const SKIPPED = /^(\.git|node_modules|vendor|target|site-packages|\.?venv|\.tox|__pycache__)$/

/**
 * The files near the top of a project that are named like secrets. Those that git tracks are left out:
 * its objects hold them anyway, and a commit would record a hidden one as emptied.
 */
export async function secretFiles(root: string, env: Environment): Promise<string[]> {
  const files = await namedLikeSecrets(root)
  if (files.length === 0) return []
  // A command may have put a `git` of its own into a folder of the project that is on PATH.
  const PATH = env.PATH?.split(':').filter((folder) => folder.startsWith('/') && !isWithin(root, folder))
  const tracked = await gitList(['ls-files', '-z', '--', ...files.map((file) => relative(root, file))], {
    cwd: root,
    env: { PATH: PATH?.join(':'), GIT_LITERAL_PATHSPECS: '1' },
  }).catch((): string[] => [])
  return files.filter((file) => !tracked.includes(relative(root, file)))
}

async function namedLikeSecrets(root: string): Promise<string[]> {
  const files: string[] = []
  let folders = [root]
  for (let depth = 0; depth <= MAX_DEPTH; depth++) {
    const listings = folders.map((folder) => readdir(folder, { withFileTypes: true }).catch(() => []))
    const entries = (await Promise.all(listings)).flat()
    folders = []
    for (const entry of entries) {
      const path = join(entry.parentPath, entry.name)
      if (!entry.isDirectory()) {
        if (isSecret(root, path) && (await stat(path).catch(() => null))?.isFile()) files.push(path)
      } else if (!SKIPPED.test(entry.name) && folders.length < MAX_FOLDERS) folders.push(path)
    }
  }
  return files
}
