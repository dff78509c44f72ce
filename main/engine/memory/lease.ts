import { randomUUID } from 'node:crypto'
import { FlotillaError } from '../../../shared/errors.ts'
import type { Ahead, Engine, EngineInfo, PromptSize, TurnEvent, TurnRequest, TurnResult } from '../engine.ts'
import { NEXT_SESSION } from '../local/slots.ts'
import type { Loader } from './loader.ts'
import type { Resident } from './resident.ts'

/**
 * How long a task keeps its model after a turn. Without it, two models that do not fit together would
 * change places at every quick tool call. With no end to it, a parent would block the child that it waits for.
 */
export const LINGER_MS = 15_000

/** One task's use of a local model. It loads the model whenever a turn finds it gone. */
export class Lease implements Engine {
  readonly #resident: Resident
  readonly #loader: Loader
  readonly #onNotice: (text: string) => void
  readonly #told = new Set<string>()
  #holding = false
  #linger: NodeJS.Timeout | undefined

  constructor(resident: Resident, loader: Loader, onNotice: (text: string) => void) {
    this.#resident = resident
    this.#loader = loader
    this.#onNotice = onNotice
    resident.tasks += 1
  }

  prepare(emit: (event: TurnEvent) => void, signal: AbortSignal): Promise<EngineInfo> {
    const resident = this.#resident
    return this.#withModel(emit, signal, async () => {
      const { info, settings } = resident.engine
      if (info === null) throw new FlotillaError('engine', 'The engine process is not running.')
      resident.window = info.window
      const windowSource = settings.context === 'auto' ? 'model' : 'setting'
      return {
        model: resident.name,
        window: info.window,
        windowSource,
        ...(info.profile === 'generic' && { untrained: true }),
      }
    })
  }

  async turn(
    request: TurnRequest,
    emit: (event: TurnEvent) => void,
    signal: AbortSignal,
  ): Promise<TurnResult> {
    const { engine } = this.#resident
    const gpuWasSound = engine.gpuFailure === null
    let wrote = false
    const follow = (event: TurnEvent): void => {
      wrote ||= event.type === 'text' || event.type === 'thought'
      emit(event)
    }
    try {
      return await this.#withModel(emit, signal, () => {
        const news = request.warm || request.aside ? null : this.#resident.fitNews(request.key)
        if (news) this.#onNotice(news)
        return engine.turn(request, follow, signal)
      })
    } catch (error) {
      if (signal.aborted && error === signal.reason) return { finish: 'aborted', calls: [], usage: null }
      if (!gpuWasSound || engine.gpuFailure === null || engine.info !== null) throw error
      // What has been streamed cannot be taken back.
      if (!wrote) return this.turn(request, emit, signal)
      const cause = engine.gpuFailure.replace(/\.$/, '')
      throw new FlotillaError(
        'engine',
        `The GPU failed in mid-reply: ${cause}. The next prompt runs on the CPU.`,
      )
    }
  }

  count(
    _key: string,
    ahead: Ahead,
    emit: (event: TurnEvent) => void,
    signal: AbortSignal,
  ): Promise<PromptSize> {
    return this.#withModel(emit, signal, () => this.#resident.engine.count(ahead, signal))
  }

  async warm(key: string | null, ahead: Ahead): Promise<void> {
    const request = { key: key ?? NEXT_SESSION, ...ahead, replyId: randomUUID(), warm: true }
    const controller = new AbortController()
    // A prompt that may never be sent does not stand in line for memory.
    const leaveLine = (event: TurnEvent): void => {
      if (event.type === 'progress' && event.progress.phase === 'memory') controller.abort()
    }
    await this.turn({ ...request, maxOutput: 0, temperature: null }, leaveLine, controller.signal)
  }

  /** Ends the lease. The model stays loaded. */
  async close(): Promise<void> {
    this.#resident.tasks -= 1
    if (this.#resident.tasks === 0) this.#resident.window = null
    this.#letGo()
  }

  async #withModel<Value>(
    emit: (event: TurnEvent) => void,
    signal: AbortSignal,
    work: () => Promise<Value>,
  ): Promise<Value> {
    const resident = this.#resident
    clearTimeout(this.#linger)
    if (resident.loaded && !resident.draining && (this.#holding || this.#loader.mayOvertake())) this.#take()
    else {
      this.#letGo()
      await this.#loader.wait(
        resident,
        () => this.#take(),
        (progress) => emit({ type: 'progress', progress }),
        signal,
      )
    }
    try {
      for (const text of resident.notices.filter((notice) => !this.#told.has(notice))) {
        this.#told.add(text)
        this.#onNotice(text)
      }
      return await work()
    } finally {
      resident.turns -= 1
      resident.lastUse = Date.now()
      this.#linger = setTimeout(() => this.#letGo(), LINGER_MS)
      if (resident.draining && resident.turns === 0) void resident.engine.close()
      this.#loader.review()
    }
  }

  #take(): void {
    if (!this.#holding) this.#resident.holds += 1
    this.#holding = true
    this.#resident.turns += 1
  }

  #letGo(): void {
    clearTimeout(this.#linger)
    if (!this.#holding) return
    this.#holding = false
    this.#resident.holds -= 1
    this.#loader.review()
  }
}
