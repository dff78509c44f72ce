import { randomUUID } from 'node:crypto'
import { setTimeout as delay } from 'node:timers/promises'
import type { ImageAttachment } from '../../../shared/attachments.ts'
import { messageOf } from '../../../shared/errors.ts'
import type { ImageStep } from '../../../shared/vision.ts'
import { unlessAborted } from '../../base/waiting.ts'
import type { TurnEvent } from '../../engine/engine.ts'
import { SERVER_WINDOW, type ServerOptions, type ServerProcess, startServer } from './server-process.ts'

export interface VisionRequest {
  image: ImageAttachment
  dataUrl: string
  question: string
  signal: AbortSignal
  onStep(step: ImageStep): void
}

interface Run {
  options: ServerOptions
  process: ServerProcess
}

const IDLE_MS = 2 * 60_000
const MAX_MINUTES = 10
const MAX_ANSWER_TOKENS = 300
/** A broken connection is noticed a moment before the exit that broke it. */
const EXIT_NOTICE_MS = 500

/** Answers questions about images, one at a time. It starts its server when asked, and ends it when idle. */
export class VisionServer {
  #run: Run | null = null
  #idle: NodeJS.Timeout | undefined
  #queue: Promise<unknown> = Promise.resolve()

  /** The model that is in memory now. */
  get model(): string | null {
    return this.#run?.options.model ?? null
  }

  /** Rejects with the cause, as a sentence. */
  async ask(options: ServerOptions, request: VisionRequest): Promise<string> {
    request.onStep('queued')
    const before = this.#queue
    const answer = unlessAborted(before, request.signal).then(() => this.#answer(options, request))
    this.#queue = Promise.allSettled([before, answer]).then(() => undefined)
    return answer
  }

  async close(): Promise<void> {
    clearTimeout(this.#idle)
    const run = this.#run
    this.#run = null
    run?.process.kill()
    await run?.process.ended
  }

  async #answer(options: ServerOptions, request: VisionRequest): Promise<string> {
    clearTimeout(this.#idle)
    if (JSON.stringify(this.#run?.options) !== JSON.stringify(options)) await this.close()
    const { process: server } = this.#run ?? this.#start(options)
    const timeout = AbortSignal.timeout(MAX_MINUTES * 60_000)
    const signal = AbortSignal.any([request.signal, timeout])
    try {
      request.onStep('loading')
      const text = await converse(await unlessAborted(server.url, signal), server.key, { ...request, signal })
      this.#idle = setTimeout(() => void this.close(), IDLE_MS).unref()
      return text
    } catch (error) {
      const how = signal.aborted ? null : await Promise.race([server.ended, delay(EXIT_NOTICE_MS, null)])
      // Nothing else interrupts a server that is encoding an image.
      await this.close()
      request.signal.throwIfAborted()
      if (timeout.aborted) throw new Error(`The vision model gave no answer in ${MAX_MINUTES} minutes.`)
      throw new Error(
        how ? `The vision server stopped (${how}).` : `The vision model failed. ${messageOf(error)}`,
      )
    }
  }

  #start(options: ServerOptions): Run {
    const run = { options, process: startServer(options) }
    this.#run = run
    void run.process.ended.then(() => {
      if (this.#run === run) this.#run = null
    })
    return run
  }
}

async function converse(url: string, apiKey: string, request: VisionRequest): Promise<string> {
  const { image, dataUrl, question, signal, onStep } = request
  const { EndpointEngine } = await import('../../engine/endpoint/endpoint-engine.ts')
  const engine = new EndpointEngine({ url, apiKey, model: null, context: SERVER_WINDOW })
  let text = ''
  function follow(event: TurnEvent): void {
    if (event.type === 'text') text += event.text
  }
  await engine.prepare(follow, signal)
  onStep('looking')
  const { finish } = await engine.turn(
    {
      key: 'vision',
      frame: { id: randomUUID(), system: '', tools: [], createdAt: 0 },
      // With no name, since a small model would describe the name instead of the picture.
      messages: [
        {
          id: randomUUID(),
          role: 'user',
          source: 'prompt',
          text: question,
          attachments: [{ ...image, name: '' }],
        },
      ],
      images: new Map([[image.hash, dataUrl]]),
      replyId: randomUUID(),
      maxOutput: MAX_ANSWER_TOKENS,
      temperature: 0,
      thinking: false,
      aside: true,
    },
    follow,
    signal,
  )
  signal.throwIfAborted()
  if (!text.trim()) throw new Error('Its answer was empty.')
  return text.trim() + (finish === 'length' ? '…' : '')
}
