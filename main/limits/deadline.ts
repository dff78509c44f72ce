import type { Deadline } from '../../shared/limits.ts'
import type { SessionState } from '../../shared/session-state.ts'

export interface Clocks {
  /** Milliseconds since the epoch. */
  now(): number
  /** Milliseconds on a clock that nobody can set, and that may stand still while the machine sleeps. */
  monotonic(): number
}

export type Timed = Deadline & { leftMs: number }

/** A timer cannot tell that the machine slept or its clock was set, so the time is read this often. */
const LOOK_MS = 1_000
const MIN_NOTICE_MS = 1_000

/** Times one session's own deadline on both clocks. Whichever passes it first counts. */
export class DeadlineClock {
  readonly #clocks: Clocks
  #own: { at: number; lengthMs: number; monotonicAt: number } | null = null

  constructor(clocks: Clocks) {
    this.#clocks = clocks
  }

  set({ deadlineAt: at, limits }: Pick<SessionState, 'deadlineAt' | 'limits'>): void {
    const { now, monotonic } = this.#clocks
    const lengthMs = (limits.deadline_secs ?? 0) * 1000
    this.#own = at === null ? null : { at, lengthMs, monotonicAt: monotonic() + at - now() }
  }

  read(): Timed | null {
    if (this.#own === null) return null
    const { at, lengthMs, monotonicAt } = this.#own
    const { now, monotonic } = this.#clocks
    return { at, lengthMs, inherited: false, leftMs: Math.min(at - now(), monotonicAt - monotonic()) }
  }
}

/** The earlier of a session's own deadline and its parent's. A tie counts as inherited. */
export function earlierOf(own: Timed | null, parent: Timed | null): Timed | null {
  if (parent === null) return own
  if (own === null || parent.at <= own.at) return { ...parent, inherited: true }
  return { ...own, leftMs: Math.min(own.leftMs, parent.leftMs) }
}

/** Whether so little is left that the model is told: a tenth of the length, at least a second, at most the setting. */
export function noticeDue({ lengthMs, leftMs }: Timed, maxSecs: number): boolean {
  return maxSecs > 0 && leftMs <= Math.min(maxSecs * 1000, Math.max(MIN_NOTICE_MS, lengthMs / 10))
}

/** Calls `onPassed` once the deadline has passed. `review` is for when it has been changed. */
export function watchDeadline(
  read: () => Timed | null,
  onPassed: () => void,
): { review(): void; end(): void } {
  let timer: NodeJS.Timeout | undefined
  function review(): void {
    clearTimeout(timer)
    const deadline = read()
    if (deadline === null) return
    if (deadline.leftMs <= 0) onPassed()
    else timer = setTimeout(review, Math.min(Math.ceil(deadline.leftMs), LOOK_MS))
  }
  review()
  return { review, end: () => clearTimeout(timer) }
}
