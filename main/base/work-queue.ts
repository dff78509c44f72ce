/** Runs work one piece at a time, in the order that it came. A piece that fails does not hold up the next. */
export class WorkQueue {
  #last: Promise<unknown> = Promise.resolve()

  run<Value>(work: () => Promise<Value>): Promise<Value> {
    const result = this.#last.then(work)
    this.#last = result.catch(() => undefined)
    return result
  }

  /** Resolves once all that is queued now has ended. */
  async drained(): Promise<void> {
    await this.#last
  }
}
