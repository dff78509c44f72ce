import { FlotillaError, messageOf } from '../../../shared/errors.ts'
import {
  type Ahead,
  type Engine,
  type EngineInfo,
  ImagesRefused,
  type PromptSize,
  type TurnEvent,
  type TurnRequest,
  type TurnResult,
} from '../engine.ts'
import { EndpointClient } from './client.ts'
import { cutOff } from './errors.ts'
import { imageRefusal } from './images.ts'
import { PromptSizes } from './prompt-size.ts'
import { Reply } from './reply.ts'
import { inspectServer, type Server } from './server.ts'
import { streamChunks } from './stream.ts'

export interface EndpointOptions {
  url: string
  /** Null takes the server's first. */
  model: string | null
  apiKey?: string
  context: number | 'auto'
}

interface Connection {
  client: EndpointClient
  server: Server
  info: EngineInfo
}

type Emit = (event: TurnEvent) => void

const DEFAULT_WINDOW = 8192

/** Speaks the OpenAI chat protocol to a server that the user names. */
export class EndpointEngine implements Engine {
  readonly #options: EndpointOptions
  readonly #sizes = new PromptSizes()
  readonly #closed = new AbortController()
  /** The server's models that have refused an image. */
  readonly #blind = new Set<string>()
  #connection: Connection | null = null

  constructor(options: EndpointOptions) {
    this.#options = options
  }

  /** Asks the server every time, since it may have been restarted with another model or window. */
  async prepare(emit: Emit, signal: AbortSignal): Promise<EngineInfo> {
    return (await this.#connect(emit, AbortSignal.any([signal, this.#closed.signal]))).info
  }

  async turn(request: TurnRequest, emit: Emit, stop: AbortSignal): Promise<TurnResult> {
    const signal = AbortSignal.any([stop, this.#closed.signal])
    const reply = new Reply(request, emit)
    try {
      const { client, server, info } = this.#connection ?? (await this.#connect(emit, signal))
      this.#checkFit(request, info)
      emit({ type: 'progress', progress: { phase: 'reading', done: null, total: null } })
      for await (const chunk of streamChunks(client, server, request, signal)) reply.add(chunk)
      if (!reply.ended) throw cutOff(client)
    } catch (error) {
      if (!signal.aborted) throw this.#blamed(error, request)
    } finally {
      reply.close()
    }
    const result = reply.end(signal.aborted)
    if (result.usage && !request.plain && !request.aside) this.#sizes.record(request, result.usage.input)
    return result
  }

  async count(key: string, ahead: Ahead): Promise<PromptSize> {
    return this.#sizes.estimate(key, ahead)
  }

  async close(): Promise<void> {
    this.#closed.abort()
  }

  async #connect(emit: Emit, signal: AbortSignal): Promise<Connection> {
    const { url, apiKey, model, context } = this.#options
    const client = new EndpointClient(url, apiKey)
    const onLoading = (): void => emit({ type: 'progress', progress: { phase: 'loading', fraction: null } })
    const server = await inspectServer(model, { client, signal, onLoading })
    const info: EngineInfo =
      context !== 'auto'
        ? { model: server.model, window: context, windowSource: 'setting', endpoint: true }
        : {
            model: server.model,
            window: server.window ?? DEFAULT_WINDOW,
            windowSource: server.window ? 'server' : 'default',
            endpoint: true,
          }
    if (server.takesImages !== false && !this.#blind.has(server.model)) info.takesImages = true
    this.#connection = { client, server, info }
    return this.#connection
  }

  #blamed(error: unknown, { images }: TurnRequest): unknown {
    const refusal = images?.size ? imageRefusal(error) : null
    if (refusal === 'always' && this.#connection) this.#blind.add(this.#connection.server.model)
    return refusal ? new ImagesRefused('endpoint', messageOf(error), { cause: error }) : error
  }

  /** Ollama drops the start of a prompt that is too long, and says nothing. */
  #checkFit(request: TurnRequest, { window, windowSource }: EngineInfo): void {
    const input = this.#sizes.estimate(request.key, request).tokens
    if (input + request.maxOutput <= window) return
    const remedy =
      windowSource === 'server'
        ? 'give the server a larger window'
        : 'raise the context setting if the server has room'
    throw new FlotillaError(
      'context',
      `The conversation (about ${input} tokens) and a reply (${request.maxOutput}) do not fit in the window of ${window}. Make a fresh start, or ${remedy}.`,
    )
  }
}
