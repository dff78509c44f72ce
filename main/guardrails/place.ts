import { join } from 'node:path'
import { absolutePath, isWithin, realPath, shownPath } from '../workspace/paths.ts'
import { isSecret, segments } from '../workspace/secrets.ts'

/** Where a path leads, and what the policy needs to know about it. */
export interface Place {
  /** Absolute, with links resolved. Tools act on this, so that what was judged is what is touched. */
  path: string
  /** Absolute, as it was given. */
  written: string
  /** As the model and the user are told of it. */
  name: string
  outside: boolean
  secret: boolean
  /** The protected folder that it lies in. */
  protectedBy: '.git' | '.flotilla' | 'data' | null
}

export interface Folders {
  project: string
  dataDir: string
}

export async function locate(folders: Folders, given: string): Promise<Place> {
  const [project, dataDir] = await Promise.all([realPath(folders.project), realPath(folders.dataDir)])
  const written = absolutePath(project, given)
  const path = await realPath(written)
  const outside = !isWithin(project, path)
  // A worktree lies in the data folder and is still its session's project.
  const inWorktree = !outside && project !== dataDir && isWithin(dataDir, project)
  const inData = isWithin(dataDir, path) && !inWorktree
  return {
    path,
    written,
    name: shownPath(project, path),
    outside,
    secret: isSecret(project, path) || isSecret(project, written) || path === join(dataDir, 'mcp.json'),
    protectedBy: inData ? 'data' : await protectedFolder(project, [written, path]),
  }
}

async function protectedFolder(project: string, paths: string[]): Promise<Place['protectedBy']> {
  for (const name of ['.git', '.flotilla'] as const) {
    // The folder may itself be a link to one with another name.
    const target = await realPath(join(project, name))
    if (paths.some((path) => segments(project, path).includes(name) || isWithin(target, path))) return name
  }
  return null
}
