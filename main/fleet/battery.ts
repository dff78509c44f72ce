import type { Session } from './session.ts'

/** Holds the tasks that nobody is looking at while the machine runs on its battery. */
export class Battery {
  readonly #waiting = new Set<() => void>()
  #saving = false

  /** `saving`: the machine is on battery, and the user wants work paused then. */
  set(saving: boolean): void {
    this.#saving = saving
    this.review()
  }

  /** A session has been shown. */
  review(): void {
    for (const wake of this.#waiting) wake()
  }

  holds(session: Session): boolean {
    if (!this.#saving) return false
    // Only the command line gives a prompt settings, and someone at a terminal is waiting for that task.
    return (
      session.tasks.running?.prompt.settings === undefined && !session.root.tree.some(({ shown }) => shown)
    )
  }

  /** Resolves when the session may work, or the signal aborts. */
  async pass(session: Session, signal: AbortSignal): Promise<void> {
    if (!this.holds(session) || signal.aborted) return
    const { promise, resolve } = Promise.withResolvers<void>()
    const wake = (): void => {
      if (signal.aborted || !this.holds(session)) resolve()
    }
    this.#waiting.add(wake)
    signal.addEventListener('abort', wake)
    session.setProgress({ phase: 'battery' })
    await promise
    this.#waiting.delete(wake)
    signal.removeEventListener('abort', wake)
    session.setProgress(null)
  }
}
