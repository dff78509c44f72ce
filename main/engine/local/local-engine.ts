import { FlotillaError, messageOf } from '../../../shared/errors.ts'
import type { EngineStatus } from '../../../shared/models.ts'
import { checkGguf } from '../../gguf/check.ts'
import type { Ahead, PromptSize, TurnEvent, TurnRequest, TurnResult } from '../engine.ts'
import type { LoadedInfo, LoadOptions } from './protocol.ts'
import { type Notice, WorkerClient, type WorkerHost } from './worker-client.ts'

export type LoadSettings = Omit<LoadOptions, 'room'>

/** What one load is given beyond the settings, or in their place. */
export type Placement = Pick<LoadOptions, 'room'> & Partial<Pick<LoadOptions, 'context' | 'slots'>>

/** One model file in llama.cpp, in a child process that may end and start again many times. */
export class LocalEngine {
  readonly settings: LoadSettings
  /** Why the GPU was given up, if it was. */
  gpuFailure: string | null = null
  readonly #host: WorkerHost
  #worker: WorkerClient | null = null
  /** The last one closed, which may still be saving its slots. */
  #leaving: WorkerClient | null = null
  #closed: Promise<void> = Promise.resolve()
  #closes = 0
  #loading = false

  constructor(settings: LoadSettings, host: WorkerHost) {
    this.settings = settings
    this.#host = host
  }

  /** Set while the model is loaded. */
  get info(): LoadedInfo | null {
    return this.#worker?.alive ? this.#worker.info : null
  }

  get status(): Pick<EngineStatus, 'state' | 'loaded'> {
    if (this.info === null) return { state: this.#loading ? 'loading' : 'unloaded', loaded: null }
    const { device, profile, threads, slots, flashAttention } = this.info
    const busySlots = this.#worker?.busySlots ?? 0
    return { state: 'ready', loaded: { device, profile, threads, slots, busySlots, flashAttention } }
  }

  /** Resolves once the process that was last closed has given its memory back. */
  get closed(): Promise<void> {
    return this.#closed
  }

  /** It rejects with an error of kind `memory` if the model does not fit beside its neighbours. */
  async load(placement: Placement, onProgress: (fraction: number) => void): Promise<void> {
    const closes = this.#closes
    const start = async (gpu: boolean): Promise<void> => {
      if (this.#closes !== closes) throw new FlotillaError('engine', 'The model was unloaded.')
      this.#worker = new WorkerClient({ ...this.settings, ...placement, gpu }, this.#host)
      this.#worker.loadListeners.add(onProgress)
      await this.#worker.loaded
    }
    const last = this.#worker
    this.#worker = null
    this.#setLoading(true)
    try {
      // llama.cpp accepts some damaged files and spins on others.
      await checkGguf(this.settings.path)
      // It may have died between turns.
      if (last?.info) this.#noteGpuFailure(last)
      await start(this.settings.gpu && this.gpuFailure === null).catch(async (error: unknown) => {
        await checkGguf(this.settings.path)
        const crowded = error instanceof FlotillaError && error.kind === 'memory'
        const cause = this.#worker?.death ?? messageOf(error)
        if (crowded || !this.#worker?.onGpu) throw error
        await start(false)
        // Only now is it known that the fault was not the file's.
        this.gpuFailure = cause
      })
    } finally {
      this.#setLoading(false)
    }
  }

  async turn(
    request: TurnRequest,
    emit: (event: TurnEvent) => void,
    signal: AbortSignal,
  ): Promise<TurnResult> {
    const worker = this.#worker
    if (worker === null) throw new FlotillaError('engine', 'The model was unloaded.')
    try {
      return await worker.turn(request, emit, signal)
    } catch (error) {
      if (worker === this.#worker && !worker.alive) await this.#checkFile(worker)
      if (worker === this.#worker) this.#noteGpuFailure(worker, messageOf(error))
      throw error
    }
  }

  async count(ahead: Ahead, signal: AbortSignal): Promise<PromptSize> {
    if (this.#worker === null) throw new FlotillaError('engine', 'The model was unloaded.')
    return this.#worker.count(ahead, signal)
  }

  tell(notice: Notice): void {
    this.#worker?.tell(notice)
    if (notice.type === 'forget') this.#leaving?.tell(notice)
  }

  close(): Promise<void> {
    const worker = this.#worker
    this.#worker = null
    this.#closes += 1
    if (worker) {
      this.#leaving = worker
      this.#closed = worker.close()
    }
    this.#host.onChange()
    return this.#closed
  }

  /** The weights are mapped from the file, so a drive that is unplugged kills the process. The GPU is not at fault. */
  async #checkFile(dead: WorkerClient): Promise<void> {
    await checkGguf(this.settings.path).catch((error: unknown) => {
      dead.onGpu = false
      throw error
    })
  }

  #noteGpuFailure(worker: WorkerClient, error = 'llama.cpp failed'): void {
    if (!worker.alive && worker.onGpu) this.gpuFailure ??= worker.death ?? error
  }

  #setLoading(loading: boolean): void {
    this.#loading = loading
    this.#host.onChange()
  }
}
