import { readdir, readFile } from 'node:fs/promises'
import { join } from 'node:path'
import ignore, { type Ignore } from 'ignore'
import { HISTORY_LIMITS } from '../../../shared/review.ts'
import { hasCode } from '../file-errors.ts'
import { inBatches } from './versions.ts'

/** `skipped` is ignored or cannot be read. Nothing is known of it, or of what lies in it. */
export type Listing = Map<string, 'file' | 'folder' | 'skipped'>

/** The rules of one `.gitignore`, and its folder with a closing slash. */
interface Rules {
  base: string
  ignore: Ignore
}

export class TooManyFiles extends Error {}

/** Left out with or without a `.gitignore`. */
const ALWAYS_SKIPPED = new Set(['.git', '.hg', '.svn', 'node_modules', '.venv', '__pycache__', '.DS_Store'])

/** All that is in a folder, by relative paths with forward slashes. ripgrep's list would leave links out. */
export async function listFolder(root: string, dataDir: string, signal?: AbortSignal): Promise<Listing> {
  const listing: Listing = new Map()
  const waiting: { base: string; rules: Rules[] }[] = [{ base: '', rules: [] }]

  async function visit({ base, rules: inherited }: (typeof waiting)[number]): Promise<void> {
    const folder = join(root, base)
    const entries = await readdir(folder, { withFileTypes: true }).catch((error: unknown) => {
      if (base === '') throw error
      if (!hasCode(error, 'ENOENT', 'ENOTDIR')) listing.set(base.slice(0, -1), 'skipped')
      return []
    })
    if (listing.size + entries.length > HISTORY_LIMITS.entries) throw new TooManyFiles()
    const own = entries.some((entry) => entry.name === '.gitignore' && entry.isFile())
      ? await readFile(join(folder, '.gitignore'), 'utf8').catch(() => '')
      : ''
    const rules = own
      ? [{ base, ignore: ignore({ allowRelativePaths: true }).add(own) }, ...inherited]
      : inherited
    for (const entry of entries) {
      const path = base + entry.name
      const isFolder = entry.isDirectory()
      const skipped =
        ALWAYS_SKIPPED.has(entry.name) ||
        (isFolder && join(root, path) === dataDir) ||
        isIgnored(rules, isFolder ? `${path}/` : path)
      listing.set(path, skipped ? 'skipped' : isFolder ? 'folder' : 'file')
      if (isFolder && !skipped) waiting.push({ base: `${path}/`, rules })
    }
  }

  while (waiting.length > 0) await inBatches(waiting.splice(0), visit, signal)
  return listing
}

/** The nearest `.gitignore` that speaks of the path decides. */
function isIgnored(rules: Rules[], path: string): boolean {
  for (const { base, ignore } of rules) {
    const { ignored, unignored } = ignore.test(path.slice(base.length))
    if (ignored || unignored) return ignored
  }
  return false
}

/** The folders above a relative path, nearest first. */
export function foldersAbove(path: string): string[] {
  const parts = path.split('/').slice(0, -1)
  return parts.map((_part, index) => parts.slice(0, parts.length - index).join('/')).filter(Boolean)
}

export function isSkipped(entries: ReadonlyMap<string, unknown>, path: string): boolean {
  return [path, ...foldersAbove(path)].some((each) => entries.get(each) === 'skipped')
}
