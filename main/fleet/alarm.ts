import { MAX_TIMER_MS } from '../base/waiting.ts'

/** One timer, for the earliest of the instants that it is set for. */
export class Alarm {
  readonly #now: () => number
  readonly #ring: () => void
  #next: { at: number; timer: NodeJS.Timeout } | null = null

  constructor(now: () => number, ring: () => void) {
    this.#now = now
    this.#ring = ring
  }

  setFor(at: number): void {
    if (this.#next && this.#next.at <= at) return
    this.cancel()
    this.#next = { at, timer: setTimeout(this.#ring, Math.min(at - this.#now(), MAX_TIMER_MS)).unref() }
  }

  cancel(): void {
    clearTimeout(this.#next?.timer)
    this.#next = null
  }
}
