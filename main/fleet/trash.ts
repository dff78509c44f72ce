import { UNDO_MS } from '../../shared/commands.ts'
import { FlotillaError } from '../../shared/errors.ts'
import { StoreError } from '../store/faults.ts'
import type { Session } from './session.ts'

/** Deleted sessions, from their deletion until their undo lapses. */
export class Trash {
  readonly #waiting = new Map<Session, NodeJS.Timeout>()
  /** Their undo has lapsed, and the disk refused their erasure. */
  readonly #overdue = new Set<Session>()
  readonly #erase: (session: Session) => void

  constructor(erase: (session: Session) => void) {
    this.#erase = erase
  }

  /** The rows go at once. Resolves when the tree's work has ended. */
  async add(session: Session, atOnce: boolean): Promise<void> {
    mark(session, true)
    const resting = session.tasks
      .halt()
      .then(() => Promise.all(session.tree.map((member) => member.stopJobs())))
    const erase = async (): Promise<void> => {
      this.#waiting.delete(session)
      await resting
      this.#overdue.add(session)
      session.host.store.health.onRetry(this.#catchUp)
      this.#eraseOverdue(session)
    }
    if (atOnce || session.log.state.scratch) return erase()
    // What cannot be erased now is still marked as deleted, and the next start tries again.
    this.#waiting.set(
      session,
      setTimeout(() => erase().catch(() => undefined), UNDO_MS),
    )
    await resting
    // It may have been restored, and sent a prompt, while its work was ending.
    if (!session.deleted) session.tasks.startNext()
  }

  restore(id: string): void {
    const session = [...this.#waiting.keys()].find((candidate) => candidate.id === id)
    if (session === undefined)
      throw new FlotillaError('input', 'That session has been erased: its undo has lapsed.')
    mark(session, false)
    clearTimeout(this.#waiting.get(session))
    this.#waiting.delete(session)
  }

  close(): void {
    for (const timer of this.#waiting.values()) clearTimeout(timer)
    this.#waiting.clear()
    this.#overdue.clear()
  }

  readonly #catchUp = (): void => {
    for (const session of this.#overdue) {
      try {
        this.#eraseOverdue(session)
      } catch {
        // It waits for the next try.
      }
    }
  }

  #eraseOverdue(session: Session): void {
    this.#erase(session)
    this.#overdue.delete(session)
  }
}

/** A full disk does not refuse it, since the erasure removes the session's attachments before it needs room. */
function mark({ log }: Session, deleted: boolean): void {
  try {
    log.record({ type: 'deleted', deleted })
  } catch (error) {
    if (!(error instanceof StoreError && error.fault === 'full')) throw error
    log.recordAnyway({ type: 'deleted', deleted })
  }
}
