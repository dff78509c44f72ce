import { lstat } from 'node:fs/promises'
import { resolve } from 'node:path'
import { HISTORY_LIMITS, type PathChange, type Version } from '../../../shared/review.ts'
import { formatNumber } from '../../../shared/wording.ts'
import { causeOf } from '../file-errors.ts'
import { realPath } from '../paths.ts'
import { attribute, type Suspect } from './attribution.ts'
import type { Baseline, Found } from './baseline.ts'
import { foldersAbove, listFolder, TooManyFiles } from './listing.ts'
import type { Objects } from './objects.ts'
import { inBatches, keep, snapshotAt } from './versions.ts'

export type Recorded = Found & { gap?: string }

export interface Watcher extends Suspect {
  record(found: Recorded): void
}

/** A folder that was too large is not looked through again for this long. */
const TOO_LARGE_MS = 10 * 60_000
const TOO_LARGE = `What commands changed is not recorded: the folder holds over ${formatNumber(HISTORY_LIMITS.entries)} files that are not ignored.`

export function gapOf(error: unknown): string {
  return error instanceof TooManyFiles ? TOO_LARGE : `A change may not be recorded: ${causeOf(error)}.`
}

/** Finds what changes in one folder while commands run in it, and tells whoever did it. Its calls must not overlap. */
export class Watch {
  readonly watchers = new Set<Watcher>()
  /** With links resolved. */
  readonly root: string
  readonly baseline: Baseline
  readonly #objects: Objects
  readonly #dataDir: string
  #tooLargeUntil = 0

  constructor(root: string, baseline: Baseline, objects: Objects, dataDir: string) {
    this.root = root
    this.baseline = baseline
    this.#objects = objects
    this.#dataDir = dataDir
  }

  /** What has changed so far is not this watcher's. */
  async add(watcher: Watcher, signal?: AbortSignal): Promise<void> {
    await this.scan(signal)
    this.watchers.add(watcher)
  }

  async scan(signal?: AbortSignal): Promise<void> {
    await this.#deliver(await this.#look(signal))
  }

  /** Keeps what `work` changes from being taken for a running command's. */
  async apart<Value>(work: () => Promise<Value>): Promise<Value> {
    if (this.watchers.size === 0) return work()
    await this.scan().catch(() => undefined)
    return work().finally(() => this.#look().catch(() => undefined))
  }

  async #look(signal?: AbortSignal): Promise<Found> {
    if (Date.now() < this.#tooLargeUntil) throw new TooManyFiles()
    try {
      const listing = await listFolder(this.root, await realPath(this.#dataDir), signal)
      return await this.baseline.scan(this.root, listing, signal)
    } catch (error) {
      if (error instanceof TooManyFiles) this.#tooLargeUntil = Date.now() + TOO_LARGE_MS
      throw error
    }
  }

  /** Copies a file that Flotilla is about to write. A command may have changed it since the last scan. */
  async capture(path: string): Promise<Version | null> {
    const version = await keep(this.#objects, await snapshotAt(resolve(this.root, path)))
    await this.settle(path, version)
    return version
  }

  async settle(path: string, version: Version | null): Promise<void> {
    await this.#deliver(await this.baseline.note(path, version))
  }

  /** The folders that a write to the path would make. */
  async missingAbove(path: string): Promise<string[]> {
    const missing: string[] = []
    for (const folder of foldersAbove(path)) {
      if (await lstat(resolve(this.root, folder)).catch(() => null)) break
      missing.push(folder)
    }
    return missing
  }

  /** The version before a change is the only one left of it, so its copy must outlast a power cut. */
  async secure(changes: PathChange[]): Promise<void> {
    const hashes = changes.flatMap(({ before }) => (before && !before.uncopied ? before.hash : []))
    await inBatches(hashes, (hash) => this.#objects.flush(hash).catch(() => undefined))
  }

  async #deliver({ changes, folders }: Found): Promise<void> {
    const watchers = [...this.watchers]
    if (watchers.length === 0) return
    const shares = new Map<Watcher, Recorded>(watchers.map((each) => [each, { changes: [], folders: [] }]))
    // What cannot be made again goes first, should the limit cut the list.
    const ordered = changes.toSorted((a, b) => Number(a.before === null) - Number(b.before === null))
    const kept = ordered.slice(0, HISTORY_LIMITS.changes)
    for (const change of kept) {
      const { authors, sure, named } = attribute(change.path, watchers)
      const marked: PathChange = { ...change, ...(sure ? !named && { inferred: true } : { unsure: true }) }
      for (const author of authors) shares.get(author)?.changes.push(marked)
    }
    for (const folder of folders.slice(0, HISTORY_LIMITS.changes))
      for (const author of attribute(folder, watchers).authors) shares.get(author)?.folders.push(folder)
    await this.secure(kept)
    const gap =
      kept.length < changes.length &&
      `A command changed ${formatNumber(changes.length)} files, and only ${formatNumber(kept.length)} of them are recorded.`
    for (const [watcher, share] of shares)
      if (share.changes.length + share.folders.length > 0) watcher.record({ ...share, ...(gap && { gap }) })
  }
}
