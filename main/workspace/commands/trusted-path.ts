import { existsSync } from 'node:fs'
import { delimiter, isAbsolute, join } from 'node:path'
import { isWithin, realPath } from '../paths.ts'

/** An empty PATH would mean the working folder. */
const FALLBACK = '/usr/bin:/bin'

/**
 * PATH for a program that Flotilla itself runs, outside the sandbox. It lacks the folders where a command
 * could have put a program of its own: those in `projects`, and any project's venv or node_modules.
 */
export async function trustedPath(path: string | undefined, projects: string[]): Promise<string> {
  const spellings = async (folder: string): Promise<string[]> => [
    folder,
    await realPath(folder).catch(() => folder),
  ]
  const roots = (await Promise.all(projects.map(spellings))).flat()
  const isExposed = (folder: string): boolean =>
    roots.some((root) => isWithin(root, folder)) ||
    /[\\/]node_modules([\\/]|$)/.test(folder) ||
    existsSync(join(folder, '..', 'pyvenv.cfg'))
  const folders = (path ?? '').split(delimiter).filter(isAbsolute)
  const exposed = await Promise.all(folders.map(async (folder) => (await spellings(folder)).some(isExposed)))
  return folders.filter((_, index) => !exposed[index]).join(delimiter) || FALLBACK
}
