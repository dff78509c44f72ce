import { setImmediate } from 'node:timers/promises'
import { FlotillaError } from '../../shared/errors.ts'
import type { ChangedFile, ChangeList, PathChange } from '../../shared/review.ts'
import { WorkQueue } from '../base/work-queue.ts'
import type { FileEvent } from '../store/file-events.ts'
import { describeChange, type NetChange, netChange, patchOfChange } from '../workspace/history/net-change.ts'
import type { Objects } from '../workspace/history/objects.ts'
import { worktreeOf } from './project.ts'
import type { Session } from './session.ts'

/** What a session and its descendants have changed. */
export class Changes {
  readonly #session: Session
  /** By path, so that a change to one file does not have the others compared again. */
  readonly #described = new Map<string, { chain: string; file: ChangedFile | null }>()
  readonly #counts = new WorkQueue()

  constructor(session: Session) {
    this.#session = session
  }

  get objects(): Objects {
    return this.#session.host.histories.of(this.#session).objects
  }

  /** Those that work in the same folder. */
  get authors(): Session[] {
    return this.#session.tree.filter(({ folder }) => folder === this.#session.folder)
  }

  /** Less the changes that the user has taken back from an ancestor. */
  events(): FileEvent[] {
    const { files } = this.#session.host.store
    const above: string[] = []
    for (let ancestor = this.#session.parent; ancestor; ancestor = ancestor.parent) above.push(ancestor.id)
    const restored = files.of(above).filter((event) => event.type === 'files-restored')
    const undone = new Set(restored.flatMap(({ by, undoId }) => (by === 'undo' ? undoId : [])))
    const standing = restored.filter(({ undoId }) => !undone.has(undoId))
    const discardedAt = worktreeOf(this.#session.lineage)?.discardedAt ?? 0
    const own = files.of(this.authors.map(({ id }) => id)).filter(({ at }) => at >= discardedAt)
    return own.map((event) => {
      const covering = standing.filter(
        ({ since, position }) => since <= event.position && event.position < position,
      )
      const gone = new Set(covering.flatMap(({ changes }) => changes.map(({ path }) => path)))
      return { ...event, changes: event.changes.filter(({ path }) => !gone.has(path)) }
    })
  }

  async list(): Promise<ChangeList> {
    const events = this.events()
    const files: ChangedFile[] = []
    for (const [path, changes] of byPath(events)) {
      const chain = JSON.stringify(changes)
      let described = this.#described.get(path)
      if (described?.chain !== chain) {
        const net = await netChange(this.objects, changes)
        described = { chain, file: net && (await describeChange(this.objects, net)) }
        this.#described.set(path, described)
        await setImmediate()
      }
      if (described.file) files.push(described.file)
    }
    return { files, gaps: gapsIn(events) }
  }

  async net(path: string): Promise<NetChange> {
    const net = await netChange(this.objects, byPath(this.events()).get(path) ?? [])
    if (net === null) throw new FlotillaError('input', `This session has no changes to ${path}.`)
    return net
  }

  async patch(path: string): Promise<string> {
    return patchOfChange(this.objects, await this.net(path))
  }

  /** Brings the figures on its row, and on its ancestors', up to date. */
  async count(): Promise<void> {
    const { host, log, parent } = this.#session
    await this.#counts.run(async () => {
      const { files } = await this.list()
      const sum = (key: 'added' | 'removed'): number => files.reduce((total, file) => total + file[key], 0)
      const stat = { files: files.length, added: sum('added'), removed: sum('removed') }
      // The same figures are logged again, since an open Changes tab reads the list anew at each.
      if (host.histories.has(this.#session)) log.recordAnyway({ type: 'files-counted', stat })
    })
    await parent?.changes.count()
  }
}

/** Each file's changes, in the order of the paths. */
export function byPath(events: FileEvent[]): Map<string, PathChange[]> {
  const chains = new Map<string, (PathChange & { undoId?: string })[]>()
  for (const event of events) {
    const undoId = event.type === 'files-restored' ? event.undoId : undefined
    for (const change of event.changes) {
      const chain = chains.get(change.path) ?? []
      // A revert and its undo drop out, or others' work that the undo brought back would count as the session's.
      if (undoId !== undefined && chain.at(-1)?.undoId === undoId) chain.pop()
      else chain.push({ ...change, undoId })
      chains.set(change.path, chain)
    }
  }
  return new Map([...chains].sort(([a], [b]) => (a < b ? -1 : 1)))
}

export function gapsIn(events: FileEvent[]): string[] {
  return [...new Set(events.flatMap((event) => (event.type === 'files-changed' && event.gap) || []))]
}
