import type { LlamaContextSequence, Token } from 'node-llama-cpp'
import { NEXT_SESSION, type Slot } from '../slots.ts'
import { commonPrefix, usableLength } from './prefix.ts'
import type { SavedStates } from './saved-states.ts'
import type { Stop } from './stops.ts'

type ModelSlot = Slot<LlamaContextSequence>

/** A state that one turn is on its way to saving, and that others should wait for instead of evaluating it too. */
interface Claim extends Stop, PromiseWithResolvers<void> {
  tokens: Token[]
}

export interface Filling {
  key: string
  prompt: Token[]
  stops: Stop[]
  /** The opening is an API client's own words. Others may use its state, but it is erased with this conversation. */
  ownsOpening: boolean
  signal: AbortSignal
  /** Evaluates the prompt from the slot's end up to `end`. `cached` is where the reading began. */
  read(end: number, cached: number): Promise<void>
}

/** Moves conversations between the slots and the disk, so that a prompt is evaluated only where it is new. */
export class SlotStates {
  readonly #slots: readonly ModelSlot[]
  readonly #saved: SavedStates
  readonly #claims = new Set<Claim>()
  readonly #saving = new Map<ModelSlot, Promise<void>>()

  constructor(slots: readonly ModelSlot[], saved: SavedStates) {
    this.#slots = slots
    this.#saved = saved
  }

  /** Brings the prompt into the slot, and returns how many of its tokens were not evaluated for that. */
  async fill(slot: ModelSlot, filling: Filling): Promise<number> {
    const { key, prompt, ownsOpening, signal, read } = filling
    const { sequence } = slot
    if (slot.unsaved !== key) await this.#saveHead(slot)
    await this.#saving.get(slot)
    const claims = await this.#claimAfterOthers(slot, filling)
    try {
      if (!signal.aborted) await this.#restore(slot, prompt)
      if (signal.aborted) return 0
      const cached = sequence.nextTokenIndex
      slot.unsaved = key === NEXT_SESSION || (cached === prompt.length && slot.unsaved === null) ? null : key
      for (const claim of claims) {
        await read(claim.at, cached)
        if (sequence.nextTokenIndex === claim.at)
          await this.#saved.save(claim.kind === 'opening' && !ownsOpening ? '' : key, claim.kind, sequence)
        this.#settle(claim)
      }
      await read(prompt.length, cached)
      return cached
    } finally {
      for (const claim of claims) this.#settle(claim)
    }
  }

  /** Saves what the idle slots hold and the disk does not. */
  async saveIdle(): Promise<void> {
    for (const slot of this.#slots) if (!slot.busy) await this.#saveHead(slot)
  }

  forget(key: string): void {
    this.#saved.forget(key)
  }

  #saveHead(slot: ModelSlot): Promise<void> | undefined {
    const owner = slot.unsaved
    slot.unsaved = null
    if (owner !== null) this.#saving.set(slot, this.#saved.save(owner, 'head', slot.sequence))
    return this.#saving.get(slot)
  }

  #usable({ sequence }: ModelSlot, prompt: Token[]): number {
    return usableLength(sequence.contextTokens, prompt, !sequence.needsCheckpoints)
  }

  /** The most of the prompt that the slot can have with no evaluation. */
  #within(slot: ModelSlot, prompt: Token[]): number {
    const held = this.#usable(slot, prompt)
    return this.#saved.best(prompt, held, !slot.sequence.needsCheckpoints)?.usable ?? held
  }

  /** Waits until nothing that would spare more of the prompt is only in another slot, and claims in the same tick. */
  async #claimAfterOthers(slot: ModelSlot, filling: Filling): Promise<Claim[]> {
    const { prompt, signal } = filling
    const aborted = new Promise((resolve) => signal.addEventListener('abort', resolve, { once: true }))
    const tried = new Set([slot])
    while (this.#saved.enabled && !signal.aborted) {
      const within = this.#within(slot, prompt)
      const claim = this.#claims
        .values()
        .find(({ tokens }) => tokens.length > within && commonPrefix(tokens, prompt) === tokens.length)
      // Saving stalls every slot, so a few words that two prompts happen to share are not worth it.
      const source = this.#slots.find(
        (other) => !tried.has(other) && !other.busy && this.#usable(other, prompt) > within + 16,
      )
      if (claim) await Promise.race([claim.promise, aborted])
      else if (source) await this.#saveHead(source)
      else return this.#claim(filling, within)
      if (source && !claim) tried.add(source)
    }
    return []
  }

  #claim({ prompt, stops }: Filling, within: number): Claim[] {
    const claims = stops
      .filter(({ at }) => at >= within)
      .map((stop): Claim => ({ ...stop, tokens: prompt.slice(0, stop.at), ...Promise.withResolvers<void>() }))
      .filter(({ tokens, kind }) => !this.#saved.has(tokens, kind))
    for (const claim of claims) this.#claims.add(claim)
    return claims
  }

  #settle(claim: Claim): void {
    this.#claims.delete(claim)
    claim.resolve()
  }

  /** Leaves the slot with the longest prefix of the prompt that it or the disk has. */
  async #restore(slot: ModelSlot, prompt: Token[]): Promise<void> {
    const { sequence } = slot
    for (let loaded = false; !loaded; ) {
      const best = this.#saved.best(prompt, this.#usable(slot, prompt), !sequence.needsCheckpoints)
      if (best === null) break
      loaded = await this.#saved.load(best.state, sequence)
    }
    // Where a state cannot step back, the library would read it all again, unstoppably.
    const kept = this.#usable(slot, prompt)
    if (kept < sequence.nextTokenIndex)
      await sequence.eraseContextTokenRanges([{ start: kept, end: sequence.nextTokenIndex }])
  }
}
