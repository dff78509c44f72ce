import { createReadStream, type Stats } from 'node:fs'
import { appendFile, mkdir, rm } from 'node:fs/promises'
import { dirname, isAbsolute, join } from 'node:path'
import { createInterface } from 'node:readline'
import { HISTORY_LIMITS, type PathChange, type Version } from '../../../shared/review.ts'
import { isSkipped, type Listing } from './listing.ts'
import type { Objects } from './objects.ts'
import { inBatches, isSame, keep, snapshotOf, statsOf } from './versions.ts'

/** While a file's stamp stays the same, it is not read again. */
type Entry = { version: Version; stamp: string } | 'folder' | 'skipped'
type Update = [path: string, entry: Entry | null]

/** What has changed in a folder. `folders` are new. */
export interface Found {
  changes: PathChange[]
  folders: string[]
}

/** File systems round times, FAT to two seconds, so a file this new can change again and keep its stamp. */
const RACY_MS = 2_500
const UPDATES_A_LINE = 1_000
/** The entry of the folder itself. It is stored last, so a baseline that has it is whole. */
const WHOLE = ''

const versionOf = (entry: Entry | null | undefined): Version | null =>
  typeof entry === 'object' && entry ? entry.version : null

/** A folder as it was last seen, with a copy of each file. It is stored as a journal of updates. */
export class Baseline {
  readonly #journal: string
  readonly #objects: Objects
  readonly #entries = new Map<string, Entry>()

  private constructor(journal: string, objects: Objects) {
    this.#journal = journal
    this.#objects = objects
  }

  static async load(journal: string, objects: Objects): Promise<Baseline> {
    const baseline = new Baseline(journal, objects)
    try {
      for await (const line of createInterface({ input: createReadStream(journal) }))
        baseline.#apply(JSON.parse(line))
    } catch {
      // It is missing or cut short. The next scan starts another.
      await baseline.forget()
    }
    return baseline
  }

  get whole(): boolean {
    return this.#entries.has(WHOLE)
  }

  hashes(): string[] {
    return [...this.#entries.values()].flatMap((entry) => versionOf(entry)?.hash ?? [])
  }

  async forget(): Promise<void> {
    this.#entries.clear()
    await rm(this.#journal, { force: true })
  }

  /** Brings it up to the folder as it is, and says what has changed. The first scan finds nothing. */
  async scan(root: string, listing: Listing, signal?: AbortSignal): Promise<Found> {
    const updates: Update[] = []
    const files: string[] = []
    for (const [path, kind] of listing) {
      if (kind === 'file') files.push(path)
      else if (this.#entries.get(path) !== kind) updates.push([path, kind])
    }
    for (const path of this.#entries.keys())
      if (path !== WHOLE && !listing.has(path)) updates.push([path, null])

    const settled = Date.now() - RACY_MS
    const stale: { path: string; stats: Stats; copy?: boolean }[] = []
    const check = async (path: string): Promise<void> => {
      const stats = await statsOf(join(root, path)).catch(() => undefined)
      const entry = this.#entries.get(path)
      if (stats === undefined) return
      if (stats === null) {
        if (entry) updates.push([path, null])
      } else if (typeof entry !== 'object' || entry.stamp !== stampOf(stats)) stale.push({ path, stats })
    }
    await inBatches(files, check, signal)

    let room = HISTORY_LIMITS.scanBytes
    for (const file of stale.sort((a, b) => a.stats.size - b.stats.size)) {
      room -= file.stats.size
      file.copy = room >= 0
    }
    const read = async ({ path, stats, copy }: (typeof stale)[number]): Promise<void> => {
      const version = await keep(this.#objects, await snapshotOf(join(root, path), stats, copy))
      const trusted = version?.uncopied || stats.ctimeMs < settled
      updates.push([path, version && { version, stamp: trusted ? stampOf(stats) : '' }])
    }
    await inBatches(stale, read, signal)

    // A file that has become ignored is not deleted.
    const found = this.#compare(updates.filter(([path]) => !isSkipped(listing, path)))
    await this.#store([...updates, [WHOLE, 'folder']])
    return found
  }

  /** Takes in one file's version and the folders made for it, and says whether that is news. */
  async note(path: string, version: Version | null, folders: string[] = []): Promise<Found> {
    if (!this.whole || isAbsolute(path) || isSkipped(this.#entries, path)) return { changes: [], folders: [] }
    const updates: Update[] = [
      [path, version && { version, stamp: '' }],
      ...folders.map((folder): Update => [folder, 'folder']),
    ]
    const found = this.#compare(updates)
    await this.#store(updates)
    return found
  }

  #compare(updates: Update[]): Found {
    const found: Found = { changes: [], folders: [] }
    if (!this.whole) return found
    for (const [path, entry] of updates.toSorted(([a], [b]) => (a < b ? -1 : 1))) {
      // A file that is no longer ignored is not new.
      if (isSkipped(this.#entries, path)) continue
      const [before, after] = [versionOf(this.#entries.get(path)), versionOf(entry)]
      if (entry === 'folder') found.folders.push(path)
      if (!isSame(before, after)) found.changes.push({ path, before, after })
    }
    return found
  }

  async #store(updates: Update[]): Promise<void> {
    const news = updates.filter(
      ([path, entry]) => JSON.stringify(this.#entries.get(path) ?? null) !== JSON.stringify(entry),
    )
    if (!this.whole) await mkdir(dirname(this.#journal), { recursive: true, mode: 0o700 })
    for (let at = 0; at < news.length; at += UPDATES_A_LINE) {
      const line = news.slice(at, at + UPDATES_A_LINE)
      await appendFile(this.#journal, `${JSON.stringify(line)}\n`, { mode: 0o600 })
      this.#apply(line)
    }
  }

  #apply(updates: Update[]): void {
    for (const [path, entry] of updates) {
      if (entry === null) this.#entries.delete(path)
      else this.#entries.set(path, entry)
    }
  }
}

function stampOf({ size, mtimeMs, ctimeMs, ino, mode }: Stats): string {
  return `${size} ${mtimeMs} ${ctimeMs} ${ino} ${mode}`
}
