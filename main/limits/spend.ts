import { formatNumber } from '../../shared/wording.ts'
import { TaskStop } from '../kernel/stop.ts'
import type { Reservation } from '../kernel/task-context.ts'

/** One ceiling, as it stands. `key` names what shares it: a session's tree, or the machine. */
export interface Account {
  key: string
  ceiling: number | null
  spent: number
}

export const MACHINE = 'machine'

export interface Wanted {
  /** Read again after every wait. */
  accounts(): Account[]
  input: number
  maxOutput: number
  signal: AbortSignal
  onWait(): void
}

/** Sets a call's input and output cap aside before it is made, so that calls at once cannot pass a ceiling together. */
export class Spend {
  readonly #reserved = new Map<string, number>()
  readonly #waiting = new Set<() => void>()

  async reserve({ accounts, input, maxOutput, signal, onWait }: Wanted): Promise<Reservation> {
    for (;;) {
      signal.throwIfAborted()
      const all = accounts()
      const short = all.filter((account) => this.#room(account) < input + maxOutput)
      // What others have reserved is mostly given back, so nothing is lowered or refused on its account.
      if (!short.some(({ key }) => this.#reserved.has(key))) {
        const full = short.find((account) => this.#room(account) <= input)
        if (full) throw refusal(full, input)
        const output = Math.min(maxOutput, ...short.map((account) => this.#room(account) - input))
        return { maxOutput: output, release: this.#hold(all, input + output) }
      }
      onWait()
      await this.#changed(signal)
    }
  }

  /** A ceiling may have been raised. */
  review(): void {
    for (const wake of [...this.#waiting]) wake()
  }

  #room({ key, ceiling, spent }: Account): number {
    return (ceiling ?? Number.POSITIVE_INFINITY) - spent - (this.#reserved.get(key) ?? 0)
  }

  /** Held in every account, since a ceiling can be set while the call runs. */
  #hold(accounts: Account[], tokens: number): () => void {
    const add = (change: number): void => {
      for (const { key } of accounts) {
        const sum = (this.#reserved.get(key) ?? 0) + change
        if (sum > 0) this.#reserved.set(key, sum)
        else this.#reserved.delete(key)
      }
    }
    add(tokens)
    return () => {
      add(-tokens)
      this.review()
    }
  }

  async #changed(signal: AbortSignal): Promise<void> {
    const { promise, resolve } = Promise.withResolvers<void>()
    const wake = (): void => resolve()
    this.#waiting.add(wake)
    signal.addEventListener('abort', wake)
    await promise
    this.#waiting.delete(wake)
    signal.removeEventListener('abort', wake)
  }
}

function refusal({ key, ceiling, spent }: Account, input: number): TaskStop {
  const whose = key === MACHINE ? 'The daily ceiling' : "The session's ceiling"
  return new TaskStop(
    'spend',
    `${whose} of ${formatNumber(ceiling ?? 0)} tokens is reached: ${formatNumber(spent)} are spent, and the next call needs over ${formatNumber(input)}.`,
  )
}
