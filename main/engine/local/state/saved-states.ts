import { randomBytes } from 'node:crypto'
import { mkdir, rename, statfs, utimes } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import type { LlamaContextSequence } from 'node-llama-cpp'
import { messageOf } from '../../../../shared/errors.ts'
import {
  checksumOf,
  listStateFiles,
  removeStateFile,
  removeStateFiles,
  type StateFile,
  type StateKind,
  stampOf,
  tokensOfState,
} from './files.ts'
import { layoutOf, rearrange } from './layout.ts'
import { commonPrefix, usableLength } from './prefix.ts'

export interface SavedState extends Pick<StateFile, 'path' | 'owner' | 'kind' | 'checksum'> {
  tokens: Uint32Array
  /** The file's stamp when this process last knew it to be sound. While that holds, it needs no checksum. */
  sound?: string
}

/** How many of a kind one owner keeps. */
const KEPT: Record<StateKind, number> = { opening: 16, head: 1, checkpoint: 4 }
/** The database must never find the disk full because of a cache. */
const SPARE_DISK_BYTES = 2e9
/** Loading a token's state takes at most about this share of the time that evaluating it does. */
const LOAD_COST = 0.02

/** One model's saved states. Whatever goes wrong here costs a re-read and nothing else, so nothing rejects. */
export class SavedStates {
  readonly #folder: string
  readonly #capBytes: number
  /** Oldest first. */
  readonly #states = new Set<SavedState>()
  readonly #forgotten = new Set<string>()

  private constructor(folder: string, capBytes: number) {
    this.#folder = folder
    this.#capBytes = capBytes
  }

  /** `capBytes` is for all the models' folders together. */
  static async open(folder: string, capBytes: number, window: number): Promise<SavedStates> {
    const states = new SavedStates(folder, capBytes)
    removeStateFiles(folder, (name) => name.endsWith('.part'))
    states.#trim()
    for (const file of listStateFiles(folder)) {
      // One from a larger window stays, for when that window is back.
      const tokens = await tokensOfState(file.path, window - 1).catch(() => null)
      if (tokens) states.#states.add({ ...file, tokens })
    }
    return states
  }

  get enabled(): boolean {
    return this.#capBytes > 0
  }

  has(tokens: ArrayLike<number>, kind: StateKind): boolean {
    const same = (held: Uint32Array): boolean =>
      held.length === tokens.length && commonPrefix(held, tokens) === held.length
    return this.#states.values().some((state) => state.kind === kind && same(state.tokens))
  }

  /** The state that spares the most of `prompt`, if it is worth more than the `held` tokens that a slot has already. */
  best(
    prompt: ArrayLike<number>,
    held: number,
    stepsBack: boolean,
  ): { state: SavedState; usable: number } | null {
    let best = null
    let worth = held
    for (const state of this.#states) {
      const usable = usableLength(state.tokens, prompt, stepsBack)
      // A state that the prompt goes on from is always taken, however little it adds to a long opening.
      const cost = usable === state.tokens.length ? 0 : state.tokens.length * LOAD_COST
      if (usable - cost <= worth) continue
      worth = usable - cost
      best = { state, usable }
    }
    return best
  }

  /** The longest state of at most so many tokens. */
  longest(most: number): SavedState | undefined {
    return [...this.#states]
      .filter(({ tokens }) => tokens.length <= most)
      .sort((a, b) => b.tokens.length - a.tokens.length)[0]
  }

  /** Returns whether the sequence now holds the state. A state that fails is removed. */
  async load(state: SavedState, sequence: LlamaContextSequence): Promise<boolean> {
    try {
      const rearranged = await this.#read(state, sequence)
      // The others are soon replaced anyway, but every new session would rearrange this one.
      if (rearranged && state.kind === 'opening' && this.#states.delete(state)) {
        await this.save(state.owner, state.kind, sequence)
        this.#remove(state)
      }
      return true
    } catch (error) {
      console.error(`The saved state ${state.path} was dropped: ${messageOf(error)}`)
      this.#remove(state)
      return false
    }
  }

  /** The same for a sequence that is no slot's. Whatever happens, the state stays as it is. */
  lend(state: SavedState, sequence: LlamaContextSequence): Promise<boolean> {
    return this.#read(state, sequence).then(
      () => true,
      () => false,
    )
  }

  async save(owner: string, kind: StateKind, sequence: LlamaContextSequence): Promise<void> {
    if (!this.enabled || sequence.nextTokenIndex === 0 || this.#forgotten.has(owner)) return
    const stem = this.#newStem(owner, kind)
    const part = `${stem}.part`
    try {
      await mkdir(this.#folder, { recursive: true, mode: 0o700 })
      const { bavail, bsize } = await statfs(this.#folder)
      if (bavail * bsize < SPARE_DISK_BYTES) throw new Error('the disk is nearly full')
      await sequence.saveStateToFile(part)
      const [tokens, checksum] = await Promise.all([
        tokensOfState(part, sequence.contextSize),
        checksumOf(part),
      ])
      const path = `${stem}.${checksum}.state`
      // No flush: a file that a power cut leaves incomplete fails its checksum.
      await rename(part, path)
      this.#states.add({ path, owner, kind, checksum, tokens, sound: await stampOf(path) })
      const own = [...this.#states].filter((other) => other.owner === owner && other.kind === kind)
      for (const old of this.#forgotten.has(owner) ? own : own.slice(0, -KEPT[kind])) this.#remove(old)
      this.#trim()
    } catch (error) {
      console.error(`A state was not saved: ${messageOf(error)}`)
      removeStateFile(part)
    }
  }

  forget(owner: string): void {
    this.#forgotten.add(owner)
    for (const state of this.#states) if (state.owner === owner) this.#remove(state)
  }

  /** Resolves with whether the file was made for another layout. */
  async #read(state: SavedState, sequence: LlamaContextSequence): Promise<boolean> {
    const { path } = state
    // llama.cpp trusts the file: damage would crash it, or quietly change what the model says.
    if (state.sound !== (await stampOf(path)) && (await checksumOf(path)) !== state.checksum)
      throw new Error('its checksum is wrong')
    await utimes(path, new Date(), new Date())
    state.sound = await stampOf(path)
    const part = `${this.#newStem(state.owner, state.kind)}.part`
    try {
      const rearranged = await rearrange(path, layoutOf(sequence.context), part)
      await sequence.clearHistory()
      await sequence.loadStateFromFile(rearranged ? part : path, { acceptRisk: true })
      return rearranged
    } finally {
      removeStateFile(part)
    }
  }

  #newStem(owner: string, kind: StateKind): string {
    return join(this.#folder, `${owner}.${kind}.${randomBytes(4).toString('hex')}`)
  }

  #remove(state: SavedState): void {
    this.#states.delete(state)
    removeStateFile(state.path)
  }

  /** Keeps the most recently used files that fit under the cap. */
  #trim(): void {
    let room = this.#capBytes
    for (const { path, bytes } of listStateFiles(dirname(this.#folder)).reverse()) {
      if (bytes <= room) {
        room -= bytes
        continue
      }
      removeStateFile(path)
      for (const state of this.#states) if (state.path === path) this.#states.delete(state)
    }
  }
}
