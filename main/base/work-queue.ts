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

/** The same for each key. It keeps nothing for a key that has no work. */
export class WorkQueues {
  readonly #last = new Map<string, Promise<unknown>>()

  run<Value>(key: string, work: () => Promise<Value>): Promise<Value> {
    const result = (this.#last.get(key) ?? Promise.resolve()).then(work)
    const over: Promise<unknown> = result
      .catch(() => undefined)
      .then(() => this.#last.get(key) === over && this.#last.delete(key))
    this.#last.set(key, over)
    return result
  }

  /** Resolves once no key has any work left. */
  async drained(): Promise<void> {
    while (this.#last.size > 0) await Promise.all(this.#last.values())
  }
}
