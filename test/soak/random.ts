import { createHash } from 'node:crypto'

/** A stream of choices. Each actor has its own, so the order in which they happen to run changes none of them. */
export class Random {
  readonly #name: string
  #drawn = 0

  constructor(name: string | number) {
    this.#name = `${name}`
  }

  fork(name: string | number): Random {
    return new Random(`${this.#name}/${name}`)
  }

  /** A whole number from `min` to `max`. */
  between(min: number, max: number): number {
    const digest = createHash('sha256')
      .update(`${this.#name} ${this.#drawn++}`)
      .digest()
    return min + (digest.readUInt32BE(0) % (max - min + 1))
  }

  oneIn(count: number): boolean {
    return this.between(1, count) === 1
  }

  shuffled<Item>(items: readonly Item[]): Item[] {
    const left = [...items]
    return items.flatMap(() => left.splice(this.between(0, left.length - 1), 1))
  }
}
