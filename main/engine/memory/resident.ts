import type { ModelInMemory } from '../../../shared/models.ts'
import { formatNumber } from '../../../shared/wording.ts'
import type { LocalEngine, Placement } from '../local/local-engine.ts'
import { MAX_AUTO_WINDOW } from '../local/memory-fit.ts'

/** A load this long after slots were shed may have them back. */
const SHED_FOR_MS = 10 * 60_000

/** A local model and who is using it, whether or not it is loaded at the moment. */
export class Resident {
  readonly engine: LocalEngine
  /** Tasks that use the model, and those of them that keep it from being unloaded. */
  tasks = 0
  holds = 0
  /** Turns in flight. */
  turns = 0
  lastUse = Date.now()
  /** The window that its running tasks were told. A reload must not take it from them. */
  window: number | null = null
  #shed: { from: number; to: number; window: number; at: number } | null = null

  readonly #nameOf: (path: string) => string
  readonly #toldOfFit = new Map<string, string>()

  constructor(engine: LocalEngine, nameOf: (path: string) => string) {
    this.engine = engine
    this.#nameOf = nameOf
  }

  get name(): string {
    return this.#nameOf(this.engine.settings.path)
  }

  get loaded(): boolean {
    return this.engine.info !== null
  }

  get idle(): boolean {
    return this.loaded && this.holds === 0
  }

  /** It has slots to give up, and takes no new turn until it has. */
  get draining(): boolean {
    return this.#shed !== null && (this.engine.info?.slots ?? 0) > this.#shed.to
  }

  /** How the model falls short of its settings, in words for the user. */
  get notices(): string[] {
    const { gpuFailure } = this.engine
    const notices: string[] = []
    if (gpuFailure !== null)
      notices.push(
        `The GPU failed, so ${this.name} runs on the CPU. The cause: ${gpuFailure.replace(/\.$/, '')}.`,
      )
    if (this.#shed !== null) {
      const { from, to } = this.#shed
      notices.push(`Memory ran short, so ${this.name} runs with ${to} of its ${from} slots.`)
    }
    return notices
  }

  /** What the memory has done to the window, the first time that a conversation meets it. */
  fitNews(key: string): string | null {
    const notice = this.#fitNotice()
    if (notice === null || this.#toldOfFit.get(key) === notice) return null
    this.#toldOfFit.set(key, notice)
    return notice
  }

  #fitNotice(): string | null {
    const { info, settings } = this.engine
    if (info === null) return null
    const { window, trained = 0, fits = true } = info
    if (settings.context === 'auto' && window < Math.min(trained, MAX_AUTO_WINDOW))
      return `To fit in this machine's memory, ${this.name} runs with a window of ${formatNumber(window)} of its ${formatNumber(trained)} tokens.`
    if (settings.context === 'auto' || fits) return null
    return `With the window of ${formatNumber(window)} that is set, ${this.name} needs more memory than is free, and may be very slow. Set the window to auto.`
  }

  get summary(): ModelInMemory {
    const { settings, status, info, gpuFailure } = this.engine
    return {
      id: JSON.stringify(settings),
      path: settings.path,
      name: this.name,
      loaded: status.loaded,
      bytes: info && info.footprint.ram + (info.footprint.unified ? 0 : info.footprint.vram),
      shortfall: gpuFailure !== null ? 'gpu' : this.#shed && 'slots',
      notices: [...this.notices, this.#fitNotice()].filter((notice) => notice !== null),
    }
  }

  /** Halves the slots, from the next load. */
  shed(): void {
    const { info } = this.engine
    if (info === null) return
    const from = this.#shed?.from ?? info.slots
    this.#shed = { from, to: Math.ceil(info.slots / 2), window: info.window, at: Date.now() }
  }

  /** What the next load must keep to. */
  nextShape(): Omit<Placement, 'room'> {
    if (this.#shed && Date.now() - this.#shed.at > SHED_FOR_MS) this.#shed = null
    if (this.#shed) return { context: this.#shed.window, slots: this.#shed.to }
    return this.window === null ? {} : { context: this.window }
  }
}
