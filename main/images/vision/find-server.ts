import { accessSync, constants, statSync } from 'node:fs'
import { homedir } from 'node:os'
import { delimiter, join } from 'node:path'
import type { VisionServerPlace } from '../../../shared/vision.ts'
import { trustedPath } from '../../workspace/commands/trusted-path.ts'

const PROGRAM = process.platform === 'win32' ? 'llama-server.exe' : 'llama-server'
/** An app that the Finder starts gets a PATH without these. */
const HOMEBREW = process.platform === 'darwin' ? ['/opt/homebrew/bin', '/usr/local/bin'] : []

/** It runs outside the sandbox, so none is taken from `projects`, where an agent could have put one. */
export async function findServer(
  projects: string[],
  env: NodeJS.ProcessEnv = process.env,
): Promise<VisionServerPlace | null> {
  const app = join(import.meta.dirname, '..', '..')
  const built = join(buildCache(env), 'llama-server-native', 'bin')
  const trusted = async (path?: string): Promise<string[]> =>
    (await trustedPath(path, projects)).split(delimiter)
  const builds = [built, join(built, 'Release')]
  const [onPath, allowed] = await Promise.all([
    trusted(env.PATH),
    trusted([...builds, ...HOMEBREW].join(delimiter)),
  ])
  const isAllowed = (folder: string): boolean => allowed.includes(folder)
  const folders: [VisionServerPlace['from'], string[]][] = [
    ['package', app.endsWith('.asar') ? [join(app, '..', 'llama-server')] : []],
    ['build', builds.filter(isAllowed)],
    ['path', [...onPath, ...HOMEBREW.filter(isAllowed)]],
  ]
  const places = folders.flatMap(([from, list]) =>
    list.map((folder) => ({ from, path: join(folder, PROGRAM) })),
  )
  return places.find(({ path }) => canRun(path)) ?? null
}

/** Where the repository's own commands keep what they make. */
function buildCache(env: NodeJS.ProcessEnv): string {
  if (env.FLOTILLA_CACHE_DIR) return env.FLOTILLA_CACHE_DIR
  if (process.platform === 'darwin') return join(homedir(), 'Library', 'Caches', 'flotilla-dev')
  if (process.platform === 'win32')
    return join(env.LOCALAPPDATA || join(homedir(), 'AppData', 'Local'), 'flotilla-dev')
  return join(env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'flotilla')
}

function canRun(path: string): boolean {
  try {
    accessSync(path, constants.X_OK)
    return statSync(path).isFile()
  } catch {
    return false
  }
}
