import { randomUUID } from 'node:crypto'
import { existsSync, writeFileSync } from 'node:fs'
import { mkdir, readdir, readFile, rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import type { Version } from '../../../shared/review.ts'
import { sha256 } from '../../base/bytes.ts'
import { WorkQueue } from '../../base/work-queue.ts'
import { nullIfMissing } from '../file-errors.ts'
import { realPath } from '../paths.ts'
import { Baseline } from './baseline.ts'
import { Objects } from './objects.ts'
import { Watch } from './watch.ts'

/** Work that has begun and is not yet recorded: writes to files that have these versions, or else a command. */
export interface Pending {
  session: string
  cause: string | null
  files?: [path: string, version: Version | null][]
}

const SWEEP_DUE = 'sweep'

export function keyOf(path: string): string {
  return sha256(path).slice(0, 24)
}

/** The file history of one project and its worktrees, in a folder of its own. */
export class ProjectHistory {
  readonly objects: Objects
  readonly #folder: string
  readonly #dataDir: string
  readonly #watches = new Map<string, Watch>()
  readonly #queue = new WorkQueue()

  constructor(folder: string, dataDir: string) {
    this.#folder = folder
    this.#dataDir = dataDir
    this.objects = new Objects(join(folder, 'objects'))
  }

  get sweepDue(): boolean {
    return existsSync(join(this.#folder, SWEEP_DUE))
  }

  /** Scans, writes and sweeps come one at a time, so that none sees half of another. */
  inOrder<Value>(work: () => Promise<Value>): Promise<Value> {
    return this.#queue.run(work)
  }

  /** Only within `inOrder`. */
  async watchOf(folder: string): Promise<Watch> {
    const root = await realPath(folder)
    let watch = this.#watches.get(root)
    if (watch === undefined) {
      const baseline = await Baseline.load(join(this.#folder, 'baselines', keyOf(root)), this.objects)
      watch = new Watch(root, baseline, this.objects, this.#dataDir)
      this.#watches.set(root, watch)
    }
    return watch
  }

  /** For what Flotilla itself does to a folder, which is no session's change. */
  apart<Value>(folder: string, work: () => Promise<Value>): Promise<Value> {
    return this.inOrder(async () => (await this.watchOf(folder)).apart(work))
  }

  /** Leaves word for the next start, should the app die. The returned function takes it away. */
  async mark(pending: Pending): Promise<() => Promise<void>> {
    const folder = join(this.#folder, 'pending')
    const path = join(folder, randomUUID())
    await mkdir(folder, { recursive: true, mode: 0o700 })
    await writeFile(path, JSON.stringify(pending))
    return () => rm(path, { force: true })
  }

  /** Hands `record` what the last owner left unrecorded. The marks stay until it is done, should this owner die too. */
  async settlePending(record: (pending: Pending[]) => Promise<void>): Promise<void> {
    const folder = join(this.#folder, 'pending')
    const paths = ((await readdir(folder).catch(nullIfMissing)) ?? []).map((name) => join(folder, name))
    const pending: Pending[] = []
    for (const path of paths) {
      try {
        pending.push(JSON.parse(await readFile(path, 'utf8')))
      } catch {
        // It was cut short, so its work had not begun.
      }
    }
    try {
      await record(pending)
    } finally {
      // Much later, a mark would claim for its session whatever the user has changed since.
      for (const path of paths) await rm(path, { force: true })
    }
  }

  /** Says whether there is anything to sweep. The mark outlasts a crash. */
  markSweep(): boolean {
    if (!existsSync(this.#folder)) return false
    try {
      writeFileSync(join(this.#folder, SWEEP_DUE), '')
    } catch {
      // A full disk is a reason to sweep, not to stop.
    }
    return true
  }

  /** Removes every copy but these, and the baselines, which hold what erased sessions wrote. Only within `inOrder`. */
  async sweep(needed: Set<string>): Promise<void> {
    const busy = [...this.#watches.values()].filter(({ watchers }) => watchers.size > 0)
    for (const hash of busy.flatMap(({ baseline }) => baseline.hashes())) needed.add(hash)
    for (const [root, watch] of this.#watches) if (!busy.includes(watch)) this.#watches.delete(root)
    if (needed.size === 0 && busy.length === 0) return rm(this.#folder, { recursive: true, force: true })
    const baselines = join(this.#folder, 'baselines')
    for (const name of (await readdir(baselines).catch(nullIfMissing)) ?? [])
      if (!busy.some(({ root }) => keyOf(root) === name)) await rm(join(baselines, name))
    await this.objects.keepOnly(needed)
    // A running command still needs its baseline, so the sweep is due again when it ends.
    if (busy.length === 0) await rm(join(this.#folder, SWEEP_DUE), { force: true })
  }
}
