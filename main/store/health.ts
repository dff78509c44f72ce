import { diagnose, folderFault, StoreError } from './faults.ts'

/** What has gone wrong with an open store, and what waits for the disk to take writes again. */
export class Health {
  readonly #dataDir: string
  readonly #listeners = new Set<() => void>()
  readonly #catchUps = new Set<() => void>()
  readonly #held = new Map<string, { value: string; write(): void }>()
  #refusal: StoreError | null = null
  /** Only a repair ends it. */
  #damage: StoreError | null = null

  constructor(dataDir: string) {
    this.#dataDir = dataDir
  }

  get problem(): StoreError | null {
    return this.#refusal ?? this.#damage
  }

  /** Set from a write that the disk refused until `retry` succeeds. */
  get refusal(): StoreError | null {
    return this.#refusal
  }

  onChange(listener: () => void): void {
    this.#listeners.add(listener)
  }

  /** Called when the disk seems to take writes again. */
  onRetry(catchUp: () => void): void {
    this.#catchUps.add(catchUp)
  }

  /** Takes note of an error that is the data folder's fault, and returns it in plain words. Any other comes back as it is. */
  explain(error: unknown): unknown {
    const found = diagnose(error, this.#dataDir)
    if (found === null) return error
    const before = this.problem?.fault
    if (found.fault === 'damaged') this.#damage = found
    else this.#refusal = found
    if (this.problem?.fault !== before) this.#tell()
    return found
  }

  /** For upkeep that a later start does again, and which a full disk or damage must not turn into a failure. */
  despite(work: () => void): void {
    try {
      work()
    } catch (error) {
      if (!(this.explain(error) instanceof StoreError)) throw error
    }
  }

  /** Writes a value, or else keeps it in memory until it can be written. */
  writeOrHold(key: string, value: string, write: () => void): void {
    try {
      write()
      this.#held.delete(key)
    } catch {
      this.#held.set(key, { value, write })
    }
  }

  held(key: string): string | undefined {
    return this.#held.get(key)?.value
  }

  /** No timer calls it: the user's return to the window or next prompt does, and the end of the process. */
  retry(): void {
    if (this.#refusal === null) return
    this.#refusal = folderFault(this.#dataDir)
    if (this.#refusal === null) {
      for (const [key, { value, write }] of this.#held) this.writeOrHold(key, value, write)
      for (const catchUp of this.#catchUps) catchUp()
    }
    this.#tell()
  }

  #tell(): void {
    for (const listener of this.#listeners) listener()
  }
}
