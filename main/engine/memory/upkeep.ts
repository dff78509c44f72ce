import type { Resident } from './resident.ts'
import type { SystemMemory } from './system-memory.ts'

export const CHECK_MS = 5_000
/** A build's short peak passes by itself, and shedding means loading the model again. */
export const CHECKS_UNDER_PRESSURE = 6
const PRESSURE_SHARE = 0.05
const PRESSURE_MOST_BYTES = 2 ** 30

export interface UpkeepHost {
  residents(): Resident[]
  memory(): Promise<SystemMemory>
  unloadMinutes(): number
}

/** Gives memory back: models that have been idle for long, and slots when the machine runs short. */
export class Upkeep {
  readonly #host: UpkeepHost
  #timer: NodeJS.Timeout | undefined
  #shortChecks = 0

  constructor(host: UpkeepHost) {
    this.#host = host
  }

  /** It looks only while a model is loaded. */
  review(): void {
    const wanted = this.#host.residents().some(({ loaded }) => loaded)
    if (wanted === (this.#timer !== undefined)) return
    clearInterval(this.#timer)
    this.#timer = wanted ? setInterval(() => void this.#check(), CHECK_MS).unref() : undefined
    this.#shortChecks = 0
  }

  async #check(): Promise<void> {
    const limit = this.#host.unloadMinutes() * 60_000
    for (const { idle, lastUse, engine } of this.#host.residents())
      if (idle && limit > 0 && Date.now() - lastUse >= limit) void engine.close()
    const { total, available } = await this.#host.memory()
    const short = available < Math.min(total * PRESSURE_SHARE, PRESSURE_MOST_BYTES)
    this.#shortChecks = short ? this.#shortChecks + 1 : 0
    if (this.#shortChecks < CHECKS_UNDER_PRESSURE) return
    this.#shortChecks = 0
    this.#relieve()
  }

  /** An idle model goes before any slot does, unless it is the only one. */
  #relieve(): void {
    const loaded = this.#host.residents().filter((resident) => resident.loaded)
    const [oldest] = loaded.filter(({ idle }) => idle).sort((a, b) => a.lastUse - b.lastUse)
    const slotsOf = ({ engine: { info } }: Resident): number => (info?.footprint.slotsInRam ? info.slots : 0)
    const [widest] = loaded
      .filter((resident) => slotsOf(resident) > 1)
      .sort((a, b) => slotsOf(b) - slotsOf(a))
    if (oldest && (loaded.length > 1 || widest === undefined)) void oldest.engine.close()
    else if (widest) {
      widest.shed()
      // Otherwise its last turn in flight closes it.
      if (widest.turns === 0) void widest.engine.close()
    }
  }
}
