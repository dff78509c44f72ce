import type { ToolSpec } from '../../../shared/messages.ts'
import { CUT_OFF_CALL, type TurnResult } from '../engine.ts'
import { findMarkup, lastCallName, readMarkup } from './call-markup.ts'
import { brokenCall, callsAtEnd, type ParserEvent, type ReplyParser } from './reply-parser.ts'
import { TrimmedChannel } from './trimmed-channel.ts'

const THINK = '<think>'
const END_THINK = '</think>'

/**
 * Parses replies that use `<think>` and `<tool_call>`, with a JSON or an XML body.
 * Thought and text stream as they come. Calls are given at the end: a value can quote a closing
 * tag, so only what follows shows where a call stops.
 */
export class TaggedParser implements ReplyParser {
  readonly #tools: ToolSpec[]
  readonly #text = new TrimmedChannel('text')
  readonly #thought = new TrimmedChannel('thought')
  #state: 'start' | 'thought' | 'text' | 'calls'
  /** Input that has not been given out yet. */
  #buffer = ''
  /** The character before the buffer, in the text. */
  #before = '\n'
  #wholeThought = ''

  /** `inThought`: the prompt has already opened a thought. */
  constructor({ tools, inThought }: { tools: ToolSpec[]; inThought: boolean }) {
    this.#tools = tools
    this.#state = inThought ? 'thought' : 'start'
  }

  get pendingTool(): string | null {
    return this.#state === 'calls' ? lastCallName(this.#buffer) : null
  }

  thoughtEnd(): string | null {
    return this.#state === 'thought' ? `\n${END_THINK}\n\n` : null
  }

  push(chunk: string): ParserEvent[] {
    this.#buffer += chunk
    return this.#advance(false)
  }

  end(finish: TurnResult['finish']): ParserEvent[] {
    // What is held at the start of a line is the first part of a call's opening tag.
    const cutInTag = this.#state === 'start' || (this.#state === 'text' && this.#before === '\n')
    if (finish !== 'stop' && cutInTag && this.#buffer !== '' && this.#tools.length > 0) {
      return [{ type: 'call', call: brokenCall('', CUT_OFF_CALL) }]
    }
    const events = this.#advance(true)
    if (this.#state === 'thought' && finish === 'stop') return [...events, ...this.#callsEndingThought()]
    if (this.#state !== 'calls') return events
    const rest = readMarkup(this.#buffer, this.#tools, finish !== 'stop')
    return [
      ...events,
      ...rest.flatMap((event) => (event.type === 'call' ? event : this.#text.write(event.text))),
    ]
  }

  #advance(final: boolean): ParserEvent[] {
    const events: ParserEvent[] = []
    if (this.#state === 'start') this.#readStart(final)
    if (this.#state === 'thought') events.push(...this.#readThought(final))
    if (this.#state === 'text') events.push(...this.#readText(final))
    return events
  }

  #readStart(final: boolean): void {
    this.#buffer = this.#buffer.trimStart()
    if (this.#buffer.startsWith(THINK)) {
      this.#take(THINK.length)
      this.#state = 'thought'
    } else if (final || !THINK.startsWith(this.#buffer)) {
      this.#state = 'text'
    }
  }

  #readThought(final: boolean): ParserEvent[] {
    const end = this.#buffer.indexOf(END_THINK)
    const open = this.#buffer.lastIndexOf('<')
    const mayClose = !final && open >= 0 && END_THINK.startsWith(this.#buffer.slice(open))
    const thought = this.#take(end >= 0 ? end : mayClose ? open : this.#buffer.length)
    this.#wholeThought += thought
    if (end >= 0) {
      this.#take(END_THINK.length)
      this.#state = 'text'
    }
    return this.#thought.write(thought)
  }

  #readText(final: boolean): ParserEvent[] {
    // With no tools on offer, nothing is a call.
    const found = this.#tools.length > 0 ? findMarkup(this.#buffer, this.#before, final) : null
    const text = this.#take(found?.at ?? this.#buffer.length)
    this.#before = text.at(-1) ?? this.#before
    if (found?.certain) this.#state = 'calls'
    return this.#text.write(text)
  }

  #callsEndingThought(): ParserEvent[] {
    return this.#tools.length > 0 ? callsAtEnd(readMarkup(this.#wholeThought, this.#tools, false)) : []
  }

  #take(length: number): string {
    const taken = this.#buffer.slice(0, length)
    this.#buffer = this.#buffer.slice(length)
    return taken
  }
}
