/** The SHA-256 of each file in a folder, for trust and for bundles. */

import { readdirSync, readFileSync, type Stats, statSync } from 'node:fs'
import { join } from 'node:path'
import { FlotillaError, messageOf } from '../../shared/errors.ts'
import { sha256 } from '../base/bytes.ts'
import { hasCode } from '../workspace/file-errors.ts'

/** By path, with forward slashes. */
export type Hashes = Map<string, string>

const MAX_ENTRIES = 2000
const MAX_BYTES = 50_000_000
const MAX_DEPTH = 20
/** What a file manager or git leaves in a folder, and nothing runs. */
const LITTER = ['.DS_Store', 'Thumbs.db', 'desktop.ini', '.git']
/** A file this young may change again within the same tick of the file system's clock. */
const SETTLED_MS = 3000

const known = new Map<string, { stamp: string; hash: string }>()

/** Links are followed, since what runs is what they lead to. Throws when the folder is too large or unreadable. */
export function hashFiles(root: string, tops: string[] = ['']): Hashes {
  const hashes: Hashes = new Map()
  let [entries, bytes] = [0, 0]
  function visit(path: string, depth: number): void {
    const file = join(root, path)
    const stats = statSync(file, { throwIfNoEntry: false })
    if (stats === undefined) return
    bytes += stats.isFile() ? stats.size : 0
    if (++entries > MAX_ENTRIES || bytes > MAX_BYTES || depth > MAX_DEPTH)
      throw new Error('it has more than 2,000 files, 50 MB or 20 levels')
    if (stats.isDirectory()) {
      for (const name of readdirSync(file).sort())
        if (!LITTER.includes(name)) visit(path ? `${path}/${name}` : name, depth + 1)
    } else if (stats.isFile()) hashes.set(path, hashFile(file, stats))
  }
  try {
    for (const top of tops) visit(top, 0)
    return hashes
  } catch (cause) {
    if (hasCode(cause, 'ENOTDIR')) return hashes
    throw new FlotillaError('input', `${join(root, tops[0] ?? '')} cannot be checked: ${messageOf(cause)}.`)
  }
}

/** A file of over `maxBytes`, such as a compiled program, is not read: any write to it counts as a change. */
export function hashFile(file: string, stats: Stats, maxBytes = MAX_BYTES): string {
  // Unlike the time of the last write, that of the last change cannot be set back.
  const stamp = `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`
  if (stats.size > maxBytes) return sha256(stamp)
  const last = known.get(file)
  const hash = last?.stamp === stamp ? last.hash : sha256(readFileSync(file))
  if (known.size > 5 * MAX_ENTRIES) known.clear()
  if (Date.now() - stats.ctimeMs > SETTLED_MS) known.set(file, { stamp, hash })
  return hash
}

export function hashOfAll(hashes: Hashes): string {
  return sha256(JSON.stringify([...hashes]))
}

/** A file's bytes, unless they are no longer those that were hashed. */
export function readHashed(root: string, hashes: Hashes, path: string): Buffer | null {
  if (!hashes.has(path)) return null
  try {
    const bytes = readFileSync(join(root, path))
    return sha256(bytes) === hashes.get(path) ? bytes : null
  } catch {
    return null
  }
}
