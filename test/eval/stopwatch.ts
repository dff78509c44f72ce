const TICK_MS = 50
/** A longer gap between ticks means that the machine slept or the run was suspended. */
const LONGEST_GAP_MS = 250

/** Counts the time in which this process really ran. */
export class Stopwatch implements Disposable {
  #ms = 0
  readonly #timer: NodeJS.Timeout

  constructor(onTick: (seconds: number) => void, now: () => number = () => performance.now()) {
    let last = now()
    this.#timer = setInterval(() => {
      const gap = now() - last
      last += gap
      this.#ms += gap > LONGEST_GAP_MS ? TICK_MS : gap
      onTick(this.seconds)
    }, TICK_MS)
  }

  get seconds(): number {
    return this.#ms / 1000
  }

  [Symbol.dispose](): void {
    clearInterval(this.#timer)
  }
}
