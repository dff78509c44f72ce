import { once } from 'node:events'
import { type IncomingMessage, request } from 'node:http'
import { createInterface } from 'node:readline'
import { text } from 'node:stream/consumers'
import { type LlamaServer, launchServer } from '../support/llama-server.ts'
import type { Call } from './call.ts'
import type { Conversation } from './flotilla.ts'
import type { FlashAttention, Setup } from './plan.ts'
import { residentMb } from './resident.ts'

/** Fields of a request to `/completion`. */
export type Sampling = Record<string, unknown>

interface Chunk {
  content?: string
  stop?: boolean
  timings?: { prompt_n: number; predicted_n: number; draft_n?: number; draft_n_accepted?: number }
  error?: { message: string }
}

export interface Reply extends Call {
  text: string
  /** Tokens that it guessed, and those of them that were right. */
  guesses: [number, number]
}

/** A plain character in every vocabulary here. */
const FILLER = 64

/** What the server's chat route passes for these templates, so that it sets the same checkpoints. */
const DELIMITERS = [
  { role: 'assistant', delimiter: '<|im_start|>assistant' },
  { role: 'tool', delimiter: '<|im_start|>user\n<tool_response>' },
  { role: 'user', delimiter: '<|im_start|>user' },
  { role: 'system', delimiter: '<|im_start|>system' },
]

/** The peer, and a client that sends it token ids. */
export class Server implements AsyncDisposable {
  readonly #process: LlamaServer
  readonly #executable: string

  /** Resolves once the model is loaded. */
  static async open(setup: Setup, flashAttention: FlashAttention, more: string[] = []): Promise<Server> {
    const { server, model, threads, slots, window } = setup
    const args = Object.entries({
      '--threads': threads,
      '--threads-batch': threads,
      '--parallel': slots,
      '--ctx-size': slots * window,
      '--flash-attn': flashAttention,
      '--device': 'none',
      '--threads-http': 16,
    }).flatMap(([name, value]) => [name, String(value)])
    return new Server(await launchServer(server, model, [...args, ...more]), server)
  }

  private constructor(process: LlamaServer, executable: string) {
    this.#process = process
    this.#executable = executable
  }

  get engineMb(): number {
    return residentMb(this.#executable)
  }

  /**
   * Makes Flotilla's calls again, with the same counts. The server writes filler, and gets that
   * filler back in its history, so every prompt extends exactly what it has evaluated.
   */
  async replay({ tokens, calls }: Conversation, sampling: Sampling = { temperature: 0 }): Promise<Call[]> {
    const history = [...tokens]
    const made: Call[] = []
    for (const { input, output } of calls) {
      // One more stands for the closing token, which is sampled and never evaluated.
      const reply = await this.complete(history.slice(0, input), {
        ...sampling,
        n_predict: output + 1,
        logit_bias: [[FILLER, 1000]],
      })
      if (reply.output !== output)
        throw new Error(`The server wrote ${reply.output} tokens where Flotilla wrote ${output}.`)
      history.fill(FILLER, input, input + output)
      made.push(reply)
    }
    return made
  }

  async complete(prompt: number[], sampling: Sampling): Promise<Reply> {
    const sentAt = performance.now()
    const body = { prompt, stream: true, cache_prompt: true, message_delimiters: DELIMITERS, ...sampling }
    let firstAt: number | undefined
    let content = ''
    let reply: Reply | undefined
    for await (const line of createInterface({ input: await this.#post(body) })) {
      if (!line.startsWith('data: ')) continue
      const chunk = JSON.parse(line.slice('data: '.length)) as Chunk
      if (chunk.error) throw new Error(`llama-server failed: ${chunk.error.message}`)
      firstAt ??= performance.now()
      content += chunk.content ?? ''
      if (!chunk.stop || !chunk.timings) continue
      const output = chunk.timings.predicted_n - 1
      reply = {
        input: prompt.length,
        cached: prompt.length - chunk.timings.prompt_n,
        output,
        firstTokenMs: firstAt - sentAt,
        tokensPerSecond: (output * 1000) / (performance.now() - firstAt),
        text: content,
        guesses: [chunk.timings.draft_n ?? 0, chunk.timings.draft_n_accepted ?? 0],
      }
    }
    if (reply === undefined) throw new Error('llama-server ended a reply before its last event.')
    return reply
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#process.stop()
  }

  /** Not `fetch`, which gives up on a prompt that takes five minutes to read. */
  async #post(body: object): Promise<IncomingMessage> {
    const sent = request(new URL('/completion', this.#process.url), { method: 'POST', agent: false })
    sent.setHeader('content-type', 'application/json').end(JSON.stringify(body))
    const [response] = (await once(sent, 'response')) as [IncomingMessage]
    if (response.statusCode !== 200) throw new Error(`llama-server refused a prompt: ${await text(response)}`)
    return response
  }
}
