import { existsSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { keyOf, type Pending, ProjectHistory } from '../workspace/history/project-history.ts'
import type { FleetHost } from './host.ts'
import type { Session } from './session.ts'

/** The file histories of a fleet's projects. */
export class Histories {
  readonly #host: Pick<FleetHost, 'store' | 'dataDir'>
  readonly #folder: string
  readonly #sessions: ReadonlyMap<string, Session>
  readonly #projects = new Map<string, ProjectHistory>()
  readonly #chores = new Set<Promise<unknown>>()

  constructor(host: Pick<FleetHost, 'store' | 'dataDir'>, sessions: ReadonlyMap<string, Session>) {
    this.#host = host
    this.#folder = join(host.dataDir, 'history')
    this.#sessions = sessions
  }

  of(session: Session): ProjectHistory {
    return this.#byKey(projectKey(session))
  }

  /** False once it is erased. An event would then bring its row back. */
  has(session: Session): boolean {
    return this.#sessions.has(session.id)
  }

  /** Records what a crash cut off, and finishes the sweeps that it did. */
  recover(): void {
    for (const key of existsSync(this.#folder) ? readdirSync(this.#folder) : []) {
      const history = this.#byKey(key)
      const recovery = history.inOrder(() => history.settlePending((pending) => this.#resume(pending)))
      this.later(recovery)
      if (history.sweepDue) this.#sweep(key)
    }
  }

  /** Called just before a session is erased. Its copies go once it has been. */
  forget(session: Session): void {
    if (this.of(session).markSweep()) this.#sweep(projectKey(session), session.parent)
  }

  /** Copies a tree's versions to another project's history. `record` logs the move, before any sweep there can run. */
  async move(root: Session, project: string, record: () => Promise<void>): Promise<void> {
    const oldKey = projectKey(root)
    const [old, next] = [this.#byKey(oldKey), this.#byKey(keyOf(project))]
    try {
      await next.inOrder(async () => {
        for (const hash of this.#hashesOf(root.tree.map(({ id }) => id))) {
          const bytes = await old.objects.get(hash)
          if (bytes) await next.objects.put(hash, bytes).then(() => next.objects.flush(hash))
        }
        await record()
      })
    } finally {
      // The copies on one side are no session's now.
      const spare = projectKey(root) === oldKey ? keyOf(project) : oldKey
      if (this.#byKey(spare).markSweep()) this.#sweep(spare)
    }
  }

  sweepIfDue(session: Session): void {
    if (this.of(session).sweepDue) this.#sweep(projectKey(session))
  }

  /** Work that nobody waits for but `close`. What fails is marked on disk, and the next start tries again. */
  later(work: Promise<unknown>): void {
    const chore: Promise<unknown> = work.catch(() => undefined).then(() => this.#chores.delete(chore))
    this.#chores.add(chore)
  }

  async close(): Promise<void> {
    while (this.#chores.size > 0) await Promise.all(this.#chores)
  }

  async #resume(pending: Pending[]): Promise<void> {
    // All of them are suspects before the first scan.
    const ends = []
    for (const each of pending) ends.push(await this.#sessions.get(each.session)?.recorder.resume(each))
    for (const end of ends) await end?.()
  }

  #sweep(key: string, parent?: Session | null): void {
    const history = this.#byKey(key)
    const sweep = history.inOrder(async () => {
      const ids = [...this.#sessions.values()].filter((each) => projectKey(each) === key).map(({ id }) => id)
      await history.sweep(this.#hashesOf(ids))
      await parent?.changes.count()
    })
    this.later(sweep)
  }

  #hashesOf(ids: string[]): Set<string> {
    const versions = this.#host.store.files
      .of(ids)
      .flatMap(({ changes }) => changes.flatMap(({ before, after }) => [before, after]))
    return new Set(versions.flatMap((version) => version?.hash ?? []))
  }

  #byKey(key: string): ProjectHistory {
    const history = this.#projects.get(key) ?? new ProjectHistory(join(this.#folder, key), this.#host.dataDir)
    this.#projects.set(key, history)
    return history
  }
}

function projectKey({ log }: Session): string {
  return keyOf(log.state.project ?? '')
}
