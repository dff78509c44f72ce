/** The calls of the local API that have not ended. They are work, though most have no session to show it. */
export class ApiCalls {
  readonly #listeners = new Set<() => void>()
  #count = 0

  get running(): boolean {
    return this.#count > 0
  }

  add(call: Promise<unknown>): void {
    const end = (): void => this.#change(-1)
    this.#change(1)
    void call.then(end, end)
  }

  onChange(listener: () => void): () => void {
    this.#listeners.add(listener)
    return () => this.#listeners.delete(listener)
  }

  #change(by: 1 | -1): void {
    this.#count += by
    for (const listener of this.#listeners) listener()
  }
}
