import type { ToolSpec } from '../../../shared/messages.ts'
import { CUT_OFF_CALL, type TurnResult } from '../engine.ts'
import { CLOSE_CALL, gemmaCallName, OPEN_CALL, readGemmaCall } from './gemma-call.ts'
import { brokenCall, callsAtEnd, type ParserEvent, type ReplyParser } from './reply-parser.ts'
import { TagScanner } from './tag-scanner.ts'
import { TrimmedChannel } from './trimmed-channel.ts'

const CHANNEL = '<|channel>'
export const OPEN_THOUGHT = `${CHANNEL}thought`
export const CLOSE_THOUGHT = '<channel|>'

/**
 * Parses Gemma 4's replies. Thought and text stream as they come. Calls are given at the end: a
 * string can quote a closing tag, so only what follows shows where a call stops.
 */
export class GemmaParser implements ReplyParser {
  readonly #tools: ToolSpec[]
  /** What shows that a call is here, also one that lacks its opening tag. */
  readonly #callTags: string[]
  readonly #input = new TagScanner()
  readonly #text = new TrimmedChannel('text')
  readonly #thought = new TrimmedChannel('thought')
  #state: 'thought' | 'text' | 'call'
  #wholeThought = ''

  /** `inThought`: the prompt has already opened a thought. */
  constructor({ tools, inThought }: { tools: ToolSpec[]; inThought: boolean }) {
    this.#tools = tools
    this.#callTags =
      tools.length > 0 ? [OPEN_CALL, CLOSE_CALL, ...tools.map(({ name }) => `call:${name}{`)] : []
    this.#state = inThought ? 'thought' : 'text'
  }

  get pendingTool(): string | null {
    const { buffer } = this.#input
    return this.#state === 'call'
      ? gemmaCallName(buffer.slice(Math.max(0, buffer.lastIndexOf(OPEN_CALL))))
      : null
  }

  thoughtEnd(): string | null {
    return this.#state === 'thought' ? `\n${CLOSE_THOUGHT}` : null
  }

  push(chunk: string): ParserEvent[] {
    this.#input.buffer += chunk
    return this.#advance(false)
  }

  end(finish: TurnResult['finish']): ParserEvent[] {
    const cutOff = finish !== 'stop'
    const events: ParserEvent[] = []
    do {
      if (this.#state === 'call') events.push(this.#readCall(cutOff), ...this.#advance(false))
      // What the cap left of a tag is no prose.
      if (cutOff && this.#state === 'text' && /^<(?:\||$)/.test(this.#input.buffer)) {
        const tag = this.#input.take(this.#input.buffer.length)
        if (this.#tools.length > 0 && tag.startsWith('<|t'))
          events.push({ type: 'call', call: brokenCall('', CUT_OFF_CALL) })
      }
      events.push(...this.#advance(true))
    } while (this.#state === 'call')
    return this.#state === 'thought' && !cutOff ? [...events, ...this.#callsEndingThought()] : events
  }

  #advance(final: boolean): ParserEvent[] {
    const events: ParserEvent[] = []
    while (this.#state !== 'call') {
      const thinking = this.#state === 'thought'
      const { text, tag } = thinking
        ? this.#input.next([CLOSE_THOUGHT], final, false)
        : this.#input.next([OPEN_THOUGHT, CHANNEL, CLOSE_THOUGHT, ...this.#callTags], final)
      events.push(...(thinking ? this.#thought : this.#text).write(text))
      this.#wholeThought = thinking ? this.#wholeThought + text : ''
      if (tag === null) break
      if (this.#callTags.includes(tag)) {
        this.#state = 'call'
      } else {
        this.#input.take(tag.length)
        this.#state = tag === OPEN_THOUGHT ? 'thought' : 'text'
      }
    }
    return events
  }

  #readCall(cutOff: boolean): ParserEvent {
    const { call, rest, closed } = readGemmaCall(this.#input.buffer)
    const cut = cutOff && !closed
    this.#input.buffer = cut ? '' : rest
    this.#state = 'text'
    return { type: 'call', call: cut ? brokenCall(call.name, CUT_OFF_CALL) : call }
  }

  #callsEndingThought(): ParserEvent[] {
    const start = this.#wholeThought.indexOf(OPEN_CALL)
    if (start < 0) return []
    const parser = new GemmaParser({ tools: this.#tools, inThought: false })
    return callsAtEnd([...parser.push(this.#wholeThought.slice(start)), ...parser.end('stop')])
  }
}
