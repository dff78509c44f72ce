/** Ends a streamed text before the first of some strings. What may be the start of one is held back. */
export class StopText {
  stopped = false
  readonly #stops: string[]
  #held = ''

  constructor(stops: string[]) {
    this.#stops = stops
  }

  /** Returns what can be given out. */
  push(text: string): string {
    if (this.stopped) return ''
    const all = this.#held + text
    // The one that ends first, as it would if the text came a character at a time.
    const [hit] = this.#stops
      .map((stop) => ({ at: all.indexOf(stop), length: stop.length }))
      .filter(({ at }) => at >= 0)
      .sort((a, b) => a.at + a.length - (b.at + b.length) || a.at - b.at)
    this.stopped = hit !== undefined
    let end = hit?.at ?? 0
    while (!hit && end < all.length && !this.#stops.some((stop) => stop.startsWith(all.slice(end)))) end++
    this.#held = hit ? '' : all.slice(end)
    return all.slice(0, end)
  }

  end(): string {
    return this.#held
  }
}
