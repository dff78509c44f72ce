import { randomUUID } from 'node:crypto'
import { z } from 'zod'
import type { AssistantMessage } from '../../shared/messages.ts'
import type { TurnResult } from '../engine/engine.ts'
import { ApiError } from './errors.ts'
import { newCallId } from './history.ts'
import type { ChatRequest } from './request.ts'
import { StopText } from './stop-text.ts'

export type Channel = 'text' | 'thought'

/** A reply as the client gets it: cut at `stop`, and with only the calls that it can run. */
export class Reply {
  readonly message: AssistantMessage = {
    id: randomUUID(),
    role: 'assistant',
    text: '',
    thought: '',
    calls: [],
  }
  finish: 'stop' | 'length' | 'tool_calls' = 'stop'
  /** Whether the client got all that the model wrote, so that the sampled tokens can stand for its copy. */
  whole = false
  /** Why it cannot be given to the client. */
  fault: ApiError | null = null
  readonly #request: ChatRequest
  readonly #stops: StopText
  readonly #give: (channel: Channel, text: string) => void
  readonly #cut = new AbortController()

  constructor(request: ChatRequest, give: (channel: Channel, text: string) => void) {
    this.#request = request
    this.#stops = new StopText(request.stop)
    this.#give = give
  }

  /** Aborts when the text has reached a stop. */
  get cut(): AbortSignal {
    return this.#cut.signal
  }

  write(channel: Channel, text: string): void {
    if (this.#stops.stopped) return
    this.#add(channel, channel === 'text' ? this.#stops.push(text) : text)
    if (this.#stops.stopped) this.#cut.abort()
  }

  /** The result is null when the call failed. */
  end(result: TurnResult | null): void {
    this.#add('text', this.#stops.end())
    if (result === null || result.finish === 'aborted' || this.#stops.stopped) return
    const cutOff = result.finish === 'length'
    const sound = result.calls.filter(({ broken }) => !(broken && cutOff))
    const calls = sound.slice(0, this.#request.oneCall ? 1 : undefined)
    this.message.calls = calls.map((call) => ({ ...call, id: newCallId() }))
    this.finish = cutOff ? 'length' : calls.length > 0 ? 'tool_calls' : 'stop'
    const problem = this.#problem()
    this.fault = problem === null ? null : new ApiError(502, 'invalid_tool_call', problem)
    this.whole = problem === null && calls.length === result.calls.length
  }

  #add(channel: Channel, text: string): void {
    if (text === '') return
    this.message[channel] += text
    this.#give(channel, text)
  }

  #problem(): string | null {
    const { toolChoice, strict } = this.#request
    for (const { name, arguments: args, broken } of this.message.calls) {
      if (broken) return `The model wrote a call that cannot be read. ${broken}`
      if (toolChoice === 'none' || (typeof toolChoice === 'object' && toolChoice.name !== name))
        return `The model called ${name}, which tool_choice does not allow.`
      const [issue] = strict.get(name)?.safeParse(args).error?.issues ?? []
      if (issue)
        return `The model's call of ${name} breaks its strict schema at "${z.core.toDotPath(issue.path)}". ${issue.message}.`
    }
    const forced = toolChoice !== undefined && toolChoice !== 'none'
    return forced && this.finish === 'stop'
      ? 'The model made no call, though tool_choice requires one.'
      : null
  }
}
