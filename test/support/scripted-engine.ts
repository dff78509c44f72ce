import { estimateSize } from '../../main/engine/endpoint/prompt-size.ts'
import type {
  Ahead,
  Engine,
  EngineInfo,
  ParsedCall,
  PromptSize,
  TurnEvent,
  TurnRequest,
  TurnResult,
} from '../../main/engine/engine.ts'
import { estimateTokens } from '../../shared/tokens.ts'

export interface ScriptedReply {
  text?: string
  thought?: string
  calls?: ParsedCall[]
  finish?: 'length'
  /** After the text has streamed, the turn waits for this, or for Stop. */
  hold?: Promise<unknown>
  error?: Error
  usage?: TurnResult['usage']
}

export const NEVER = new Promise(() => {})
export const calling = (name: string, args: ParsedCall['arguments']): ScriptedReply => ({
  calls: [{ name, arguments: args }],
})

/** An engine whose replies a test writes. Each turn costs 100 tokens in, 60 of them cached, and 10 out. */
export class ScriptedEngine implements Engine {
  readonly requests: TurnRequest[] = []
  reply: (request: TurnRequest) => ScriptedReply | undefined
  window = 8192
  untrained = false
  /** Makes a turn cost what its text takes, within its output cap. */
  counting = false

  constructor(replies: ScriptedReply[] = []) {
    this.reply = () => replies.shift()
  }

  /** Gives each conversation its own replies, by its last prompt that has a script. */
  script(scripts: Record<string, ScriptedReply[]>): void {
    this.reply = ({ messages }) =>
      scripts[messages.findLast(({ role, text }) => role === 'user' && text in scripts)?.text ?? '']?.shift()
  }

  /** The requests whose last prompt is this one. */
  heard(prompt: string): TurnRequest[] {
    return this.requests.filter(
      ({ messages }) =>
        messages.findLast((message) => message.role === 'user' && message.source === 'prompt')?.text ===
        prompt,
    )
  }

  async prepare(): Promise<EngineInfo> {
    return {
      model: 'scripted',
      window: this.window,
      windowSource: 'model',
      ...(this.untrained && { untrained: true }),
    }
  }

  async count(_key: string, ahead: Ahead): Promise<PromptSize> {
    const size = estimateSize(ahead)
    return { ...size, by: 'actual', tokens: this.counting ? size.tokens : 100 }
  }

  async turn(
    request: TurnRequest,
    emit: (event: TurnEvent) => void,
    signal: AbortSignal,
  ): Promise<TurnResult> {
    this.requests.push(request)
    const reply = this.reply(request)
    if (reply === undefined) throw new Error('The script has no more replies.')
    for (const type of ['thought', 'text'] as const) {
      for (const text of reply[type]?.match(/\s*\S+/g) ?? []) emit({ type, text })
    }
    const stopped = new Promise((resolve) => signal.addEventListener('abort', resolve))
    if (!signal.aborted) await Promise.race([reply.hold, stopped])
    if (signal.aborted) return { finish: 'aborted', calls: [], usage: null }
    if (reply.error) throw reply.error
    return {
      finish: reply.finish ?? 'stop',
      calls: reply.calls ?? [],
      usage: reply.usage === undefined ? this.#usage(request, reply) : reply.usage,
    }
  }

  #usage(request: TurnRequest, reply: ScriptedReply): TurnResult['usage'] {
    if (!this.counting) return { input: 100, cached: 60, output: 10 }
    const output = Math.min(request.maxOutput, estimateTokens(JSON.stringify([reply.text, reply.calls])))
    return { input: estimateSize(request).tokens, cached: 0, output }
  }

  async close() {}
}
