import { Template } from '@huggingface/jinja'
import { FlotillaError, messageOf } from '../../../shared/errors.ts'
import type { JsonObject, ToolSpec } from '../../../shared/messages.ts'

export interface RenderOptions {
  tools?: ToolSpec[]
  /** Ends with the prompt for the model's reply. */
  reply?: boolean
  thinking?: boolean
  /** How long the model thinks, where a template says so. */
  effort?: 'low' | 'medium'
  /** The instant that the template takes for now. */
  now?: number
}

/** Stand-ins for the text of messages. What a template writes around them is its wrapping. */
export const FIRST = 'FLOTILLAfirstTEXT'
export const SECOND = 'FLOTILLAsecondTEXT'

/** A model's own Jinja chat template. */
export class ChatTemplate {
  readonly source: string
  readonly #template: Template
  readonly #tokens: { bos_token: string; eos_token: string }

  constructor(source: string, bos: string, eos: string) {
    this.source = source
    this.#tokens = { bos_token: bos, eos_token: eos }
    // The library's own clock cannot be replaced under its name, and a key named `items` hides its method.
    const mended = source.replaceAll('strftime_now', 'strftime_frozen').replaceAll('.items()', '|items')
    this.#template = explained(() => new Template(mended))
  }

  render(
    messages: JsonObject[],
    { tools = [], reply = false, thinking = false, effort, now = 0 }: RenderOptions = {},
  ): string {
    const values = {
      ...this.#tokens,
      messages,
      add_generation_prompt: reply,
      enable_thinking: thinking,
      ...(effort && { reasoning_effort: effort }),
      strftime_frozen: (format: string) => strftime(new Date(now), format),
    }
    const offered = { tools: tools.map((tool) => ({ type: 'function', function: tool })) }
    try {
      // Some templates take even an empty list for an offer of tools, while others cannot do without one.
      if (tools.length === 0) return this.#template.render(values)
    } catch {
      // It is one of the others.
    }
    return explained(() => this.#template.render({ ...values, ...offered }))
  }
}

/** The part of `text` after the last `from` and before the next `to`. Null stands for an end of the text. */
export function between(text: string, from: string | null, to: string | null): string {
  const found = from === null ? 0 : text.lastIndexOf(from)
  const start = found + (from?.length ?? 0)
  const end = to === null ? text.length : text.indexOf(to, start)
  if (found < 0 || end < 0) throw unusable('it leaves messages out')
  return text.slice(start, end)
}

function explained<Value>(work: () => Value): Value {
  try {
    return work()
  } catch (error) {
    throw unusable(messageOf(error))
  }
}

function unusable(cause: string): FlotillaError {
  return new FlotillaError('model', `The model's chat template cannot be used: ${cause}.`)
}

function strftime(date: Date, format: string): string {
  const two = (value: number): string => String(value).padStart(2, '0')
  const fields: Record<string, string> = {
    Y: String(date.getFullYear()),
    m: two(date.getMonth() + 1),
    d: two(date.getDate()),
    H: two(date.getHours()),
    M: two(date.getMinutes()),
    S: two(date.getSeconds()),
    b: date.toLocaleString('en-US', { month: 'short' }),
    B: date.toLocaleString('en-US', { month: 'long' }),
    A: date.toLocaleString('en-US', { weekday: 'long' }),
  }
  return format.replace(/%(.)/g, (code, letter: string) => fields[letter] ?? code)
}
