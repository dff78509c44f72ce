/** Runs a report at most once an interval. The last change is never lost: it is reported when the interval is up. */
export class Throttle {
  readonly #intervalMs: number
  readonly #report: () => void
  #timer: NodeJS.Timeout | undefined
  #changed = false

  constructor(intervalMs: number, report: () => void) {
    this.#intervalMs = intervalMs
    this.#report = report
  }

  changed(): void {
    if (this.#timer) this.#changed = true
    else this.reportNow()
  }

  reportNow(): void {
    this.cancel()
    this.#timer = setTimeout(() => (this.#changed ? this.reportNow() : this.cancel()), this.#intervalMs)
    this.#report()
  }

  /** Drops a report that is waiting. */
  cancel(): void {
    clearTimeout(this.#timer)
    this.#timer = undefined
    this.#changed = false
  }
}
