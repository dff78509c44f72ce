import { resolve } from 'node:path'
import type { PathChange } from '../../shared/review.ts'
import { unlessAborted } from '../base/waiting.ts'
import type { Deed } from '../tools/tool.ts'
import type { Pending, ProjectHistory } from '../workspace/history/project-history.ts'
import { isSame, keep, snapshotAt } from '../workspace/history/versions.ts'
import { gapOf, type Recorded, type Watch, type Watcher } from '../workspace/history/watch.ts'
import { shownPath } from '../workspace/paths.ts'
import { checkFolders } from './project.ts'
import type { Session } from './session.ts'

type End = () => Promise<void>

/** Logs what one session's file tools and commands change. A failure to record is logged, and stops no tool. */
export class Recorder {
  readonly #session: Session
  /** What ends the watch of each running job. */
  readonly #jobs = new Map<number, End>()
  readonly #gaps = new Set<string>()
  #uncounted = false

  constructor(session: Session) {
    this.#session = session
  }

  get #history(): ProjectHistory {
    return this.#session.host.histories.of(this.#session)
  }

  async track<Value>(deed: Deed, signal: AbortSignal, act: () => Promise<Value>): Promise<Value> {
    // It may have gone while the call waited for its approval.
    checkFolders(this.#session)
    const cause = this.#session.log.state.headId
    try {
      return await ('path' in deed
        ? this.#write(deed.path, cause, signal, act)
        : this.#run(deed.command, cause, signal, act))
    } finally {
      await this.#count()
    }
  }

  /** Ends the watch of the jobs that are over. */
  jobsChanged(): void {
    const { host, jobs } = this.#session
    for (const [id, end] of this.#jobs) {
      if (jobs.some((job) => job.id === id)) continue
      this.#jobs.delete(id)
      host.histories.later(this.#history.inOrder(end))
    }
  }

  /** Records what its running jobs have changed so far. */
  async catchUp(): Promise<void> {
    if (this.#jobs.size === 0) return
    await this.#history.inOrder(() => this.#guarded(null, async () => (await this.#watch()).scan()))
    await this.#count()
  }

  /** Takes up what a crash left unrecorded, within a turn. The user may have worked since, so none of it is sure. */
  async resume({ cause, files }: Pending): Promise<End> {
    const watch = await this.#watch()
    if (files === undefined) {
      const watcher = { ...this.#watcher('', cause), background: true }
      watch.watchers.add(watcher)
      return () => this.#unwatch(watch, watcher, cause)
    }
    const changes: PathChange[] = []
    for (const [path, before] of files) {
      const after = await keep(this.#history.objects, await snapshotAt(resolve(watch.root, path)))
      await watch.baseline.note(path, after)
      if (!isSame(before, after)) changes.push({ path, before, after, unsure: true })
    }
    if (changes.length > 0) this.#record({ changes, folders: [] }, cause)
    return () => this.#count()
  }

  async #write<Value>(
    file: string,
    cause: string | null,
    signal: AbortSignal,
    act: () => Promise<Value>,
  ): Promise<Value> {
    const history = this.#history
    const begin = async (): Promise<End> => {
      const watch = await this.#watch()
      const path = shownPath(watch.root, file)
      const [before, folders] = [await watch.capture(path), await watch.missingAbove(path)]
      const [unmark] = await Promise.all([
        history.mark({ session: this.#session.id, cause, files: [[path, before]] }),
        watch.secure([{ path, before, after: null }]),
      ])
      return async () => {
        const after = await keep(history.objects, await snapshotAt(file))
        if (!isSame(before, after)) this.#record({ changes: [{ path, before, after }], folders }, cause)
        await watch.baseline.note(path, after, folders)
        await unmark()
      }
    }
    return history.inOrder(async () => {
      signal.throwIfAborted()
      const end = await this.#guarded(cause, begin)
      try {
        return await act()
      } finally {
        if (end) await this.#guarded(cause, end)
      }
    })
  }

  async #run<Value>(
    command: string,
    cause: string | null,
    signal: AbortSignal,
    act: () => Promise<Value>,
  ): Promise<Value> {
    const session = this.#session
    const history = this.#history
    const watcher = this.#watcher(command, cause)
    const begin = async (): Promise<End> => {
      const watch = await this.#watch()
      await watch.add(watcher, signal)
      const unmark = await history.mark({ session: session.id, cause }).catch(() => null)
      return async () => {
        await this.#unwatch(watch, watcher, cause)
        await unmark?.()
      }
    }
    const begun = history.inOrder(() => this.#guarded(cause, begin, signal))
    const finish = (): Promise<unknown> =>
      history.inOrder(async () => this.#guarded(cause, (await begun) ?? idle))
    // Stop does not wait for a scan. The command then meets the signal, and says so in its own words.
    const ready = await unlessAborted(begun, signal).catch(() => null)
    const earlier = new Set(session.jobs.map(({ id }) => id))
    try {
      return await act()
    } finally {
      const job = session.jobs.find(({ id }) => !earlier.has(id))
      if (!ready) session.host.histories.later(finish())
      else if (job === undefined) await finish()
      else {
        this.#jobs.set(job.id, ready)
        await this.catchUp()
        watcher.background = true
      }
    }
  }

  async #unwatch(watch: Watch, watcher: Watcher, cause: string | null): Promise<void> {
    await this.#guarded(cause, () => watch.scan())
    watch.watchers.delete(watcher)
    await this.#count()
    this.#session.host.histories.sweepIfDue(this.#session)
  }

  #watch(): Promise<Watch> {
    return this.#history.watchOf(this.#session.folder ?? '')
  }

  #watcher(command: string, cause: string | null): Watcher {
    const watcher: Watcher = {
      session: this.#session.id,
      command,
      background: false,
      record: (found) => {
        this.#record(found, cause)
        // Another session's scan has found it, and no call of this one is about to end.
        if (watcher.background) this.#session.host.histories.later(this.#count())
      },
    }
    return watcher
  }

  async #guarded<Value>(
    cause: string | null,
    work: () => Promise<Value>,
    signal?: AbortSignal,
  ): Promise<Value | null> {
    try {
      return await work()
    } catch (error) {
      const gap = gapOf(error)
      // Once a task is enough for a rewind to tell of it.
      const key = `${this.#session.log.state.task?.startedAt} ${gap}`
      if (!signal?.aborted && !this.#gaps.has(key)) this.#record({ changes: [], folders: [], gap }, cause)
      this.#gaps.add(key)
      return null
    }
  }

  #record(found: Recorded, cause: string | null): void {
    if (!this.#session.host.histories.has(this.#session)) return
    this.#session.log.recordAnyway({ type: 'files-changed', ...found, cause })
    this.#uncounted = true
  }

  async #count(): Promise<void> {
    if (!this.#uncounted) return
    this.#uncounted = false
    // The figures follow with the next change.
    await this.#session.changes.count().catch(idle)
  }
}

async function idle(): Promise<void> {}
