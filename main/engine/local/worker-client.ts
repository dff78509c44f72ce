import { randomUUID } from 'node:crypto'
import { FlotillaError, fromErrorData, messageOf } from '../../../shared/errors.ts'
import { withoutConversation } from '../../base/log-text.ts'
import type { Ahead, PromptSize, TurnEvent, TurnRequest, TurnResult } from '../engine.ts'
import type {
  FromWorker,
  Ledger,
  LedgerEntries,
  LoadedInfo,
  LoadOptions,
  SpawnWorker,
  ToWorker,
  WorkerProcess,
} from './protocol.ts'

export interface WorkerHost {
  spawn: SpawnWorker
  ledger: Ledger
  /** The folder of saved model state. */
  stateDir: string
  /** The keys of the conversations that go first. */
  shown: Set<string>
  log(text: string): void
  /** The model has loaded, the worker has ended, or the count of busy slots has changed. */
  onChange(): void
}

interface PendingTurn extends PromiseWithResolvers<TurnResult> {
  emit(event: TurnEvent): void
}

/** How long Stop waits for the worker to leave the evaluation that it is in. */
const ABORT_GRACE_MS = 500
const FLUSH_MS = 20_000
const UNLOADED = new FlotillaError('engine', 'The model was unloaded.')

/** What a worker is told and does not answer. */
export type Notice = Extract<ToWorker, { type: 'pause' | 'shown' | 'forget' }>

/** One life of the worker process, from its start to its exit. */
export class WorkerClient {
  info: LoadedInfo | null = null
  busySlots = 0
  alive = true
  /** Whether the GPU may be involved. Until the worker has looked for one, it may. */
  onGpu: boolean
  /** How the process ended, if it did so by itself. */
  death: string | null = null
  /** It takes no more turns. */
  closing = false
  readonly loadListeners = new Set<(fraction: number) => void>()
  readonly #host: WorkerHost
  readonly #process: WorkerProcess
  readonly #loaded = Promise.withResolvers<LoadedInfo>()
  readonly #exited = Promise.withResolvers<void>()
  readonly #turns = new Map<string, PendingTurn>()
  readonly #counts = new Map<string, PromiseWithResolvers<PromptSize>>()

  constructor(options: LoadOptions, host: WorkerHost) {
    this.#host = host
    this.onGpu = options.gpu
    // A load that nobody waits for any more may fail unheard.
    this.#loaded.promise.catch(() => undefined)
    this.#process = host.spawn({
      message: (message) => this.#receive(message),
      log: (output) => {
        const kept = this.info === null ? output : withoutConversation(output)
        if (kept) host.log(kept)
      },
      exit: (how) => {
        if (this.alive) {
          this.death = `the engine process ended (${how})`
          host.log(`The engine process ended (${how})\n`)
        }
        const during = this.info
          ? 'It starts again with the next prompt.'
          : 'The model may be too large for this machine.'
        this.#end(new FlotillaError('engine', `The engine process ended unexpectedly (${how}). ${during}`))
        this.#exited.resolve()
      },
    })
    this.#process.send({ type: 'load', options, stateDir: host.stateDir })
  }

  get loaded(): Promise<LoadedInfo> {
    return this.#loaded.promise
  }

  async turn(
    request: TurnRequest,
    emit: (event: TurnEvent) => void,
    signal: AbortSignal,
  ): Promise<TurnResult> {
    const { replyId } = request
    const known = this.#known(request)
    const turn = { ...Promise.withResolvers<TurnResult>(), emit }
    let grace: NodeJS.Timeout | undefined
    const abort = (): void => {
      this.#process.send({ type: 'abort', replyId })
      grace = setTimeout(() => turn.resolve({ finish: 'aborted', calls: [], usage: null }), ABORT_GRACE_MS)
    }
    this.#turns.set(replyId, turn)
    this.tell({ type: 'shown', keys: [...this.#host.shown] })
    this.#process.send({ type: 'turn', request, known })
    if (signal.aborted) abort()
    signal.addEventListener('abort', abort)
    try {
      return await turn.promise
    } finally {
      clearTimeout(grace)
      signal.removeEventListener('abort', abort)
      this.#turns.delete(replyId)
    }
  }

  async count(ahead: Ahead, signal: AbortSignal): Promise<PromptSize> {
    signal.throwIfAborted()
    const id = randomUUID()
    const count = Promise.withResolvers<PromptSize>()
    const abort = (): void => count.reject(signal.reason)
    this.#process.send({ type: 'count', id, ahead, known: this.#known(ahead) })
    this.#counts.set(id, count)
    signal.addEventListener('abort', abort)
    try {
      return await count.promise
    } finally {
      signal.removeEventListener('abort', abort)
      this.#counts.delete(id)
    }
  }

  tell(message: Notice): void {
    if (this.alive) this.#process.send(message)
  }

  /** Saves the slots' state first, unless that takes too long. */
  async close(): Promise<void> {
    const end = (): void => this.#end(UNLOADED)
    const flushing = this.alive && this.info !== null
    if (flushing && !this.closing) this.#process.send({ type: 'flush' })
    this.closing = true
    const timer = setTimeout(end, flushing ? FLUSH_MS : 0)
    await this.#exited.promise
    clearTimeout(timer)
  }

  #known({ frame, messages }: Ahead): LedgerEntries {
    if (!this.alive || this.info === null)
      throw new FlotillaError('engine', 'The engine process is not running.')
    return this.#host.ledger.read(
      this.info.ledgerKey,
      frame.id,
      messages.map(({ id }) => id),
    )
  }

  #receive(message: FromWorker): void {
    if (!this.alive) return
    switch (message.type) {
      case 'loading':
        this.onGpu = message.gpu
        for (const listener of this.loadListeners) listener(message.fraction)
        return
      case 'loaded':
        this.info = message.info
        this.#loaded.resolve(message.info)
        this.#host.onChange()
        return
      case 'load-failed':
        this.#end(fromErrorData(message.error))
        return
      case 'counted':
        this.#counts.get(message.id)?.resolve(message.size)
        return
      case 'count-failed':
        this.#counts.get(message.id)?.reject(fromErrorData(message.error))
        return
      case 'flushed':
        this.#end(UNLOADED)
        return
      case 'measured':
        if (this.info) this.info.flashAttention = { ...this.info.flashAttention, faster: message.faster }
        this.#host.onChange()
        return
      case 'slots':
        this.busySlots = message.busy
        this.#host.onChange()
        return
      case 'ledger':
        this.#enter(message)
        return
      case 'event':
        this.#turns.get(message.replyId)?.emit(message.event)
        return
      case 'done':
        this.#turns.get(message.replyId)?.resolve(message.result)
        return
      case 'failed': {
        const error = fromErrorData(message.error)
        // After llama.cpp itself has failed, its slots cannot be trusted.
        if (error.kind === 'engine') this.#end(error)
        else this.#turns.get(message.replyId)?.reject(error)
      }
    }
  }

  /** Ids that could not be stored cost a re-read, not the turn. */
  #enter({ frameId, entries }: Extract<FromWorker, { type: 'ledger' }>): void {
    try {
      if (this.info) this.#host.ledger.write(this.info.ledgerKey, frameId, entries)
    } catch (error) {
      this.#host.log(`The ledger could not be written: ${messageOf(error)}`)
    }
  }

  #end(error: FlotillaError): void {
    if (!this.alive) return
    this.alive = false
    this.#process.kill()
    this.#loaded.reject(error)
    for (const pending of [...this.#turns.values(), ...this.#counts.values()]) pending.reject(error)
    this.#host.onChange()
  }
}
