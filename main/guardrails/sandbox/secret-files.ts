import { readdir, stat } from 'node:fs/promises'
import { join, relative } from 'node:path'
import { gitList } from '../../workspace/git.ts'
import { isSecret } from '../../workspace/secrets.ts'

const MAX_DEPTH = 3
const MAX_FOLDERS = 500
/** Other people's code, whose certificates and test keys it needs. */
const SKIPPED = /^(\.git|node_modules|vendor|target|site-packages|\.?venv|\.tox|__pycache__)$/
/** What `git add` records of a hidden file: the empty blob, by SHA-1 or SHA-256. Git then holds no secret. */
const EMPTY_ENTRY = /^\d+ (e69de29bb2d1d643|473a0f4c3be8a936)/

/**
 * The files near the top of a project that are named like secrets. Those that git tracks are left out:
 * its objects hold them anyway, and a commit would record a hidden one as emptied.
 */
export async function secretFiles(root: string): Promise<string[]> {
  const files = await namedLikeSecrets(root)
  if (files.length === 0) return []
  const entries = await gitList(
    ['ls-files', '-z', '--stage', '--', ...files.map((file) => relative(root, file))],
    { cwd: root, env: { GIT_LITERAL_PATHSPECS: '1' } },
  ).catch((): string[] => [])
  const tracked = entries.flatMap((entry) => (EMPTY_ENTRY.test(entry) ? [] : entry.replace(/^[^\t]*\t/, '')))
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
