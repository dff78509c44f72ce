import { messageOf } from '../../../shared/errors.ts'
import { CUT_OFF_CALL, type ParsedCall, type TurnResult } from '../engine.ts'
import { endOfValue, isObject, parseLeniently } from './json-call.ts'
import { brokenCall, type ParserEvent, type ReplyParser } from './reply-parser.ts'
import { TagScanner } from './tag-scanner.ts'
import { TrimmedChannel } from './trimmed-channel.ts'

const MESSAGE = '<|message|>'
const END = '<|end|>'
/** The model sometimes begins its next message without ending the last. */
const BODY_ENDS = [END, '<|start|>', '<|channel|>']
const HEADER_WORDS = /<\|start\|>\w*|<\|channel\|>(?:analysis|commentary|final)?|<\|\w+\|>/g

/**
 * Parses Harmony's replies: messages, each a header and a body. The `analysis` channel is thought, a
 * message with a recipient is a call, and the rest is text. A call is given at the end, which is its closing token.
 */
export class HarmonyParser implements ReplyParser {
  readonly #input = new TagScanner()
  readonly #channels = { text: new TrimmedChannel('text'), thought: new TrimmedChannel('thought') }
  #state: 'header' | 'text' | 'thought' | 'call' = 'header'
  #recipient = ''

  get pendingTool(): string | null {
    return (this.#state === 'call' && this.#recipient) || null
  }

  /** The model may choose the next channel, so that it can make a call. If it thinks on, it must answer. */
  thoughtEnd(again: boolean): string | null {
    if (this.#state !== 'thought' || BODY_ENDS.includes(this.#input.buffer)) return null
    return `${END}<|start|>assistant${again ? `<|channel|>final${MESSAGE}` : ''}`
  }

  push(chunk: string): ParserEvent[] {
    this.#input.buffer += chunk
    return this.#advance(false)
  }

  end(finish: TurnResult['finish']): ParserEvent[] {
    const cutOff = finish !== 'stop'
    const events: ParserEvent[] = []
    do {
      if (this.#state === 'call')
        events.push({ type: 'call', call: this.#readCall(cutOff) }, ...this.#advance(false))
      // What the cap left of a tag is no prose.
      if (cutOff && this.#state !== 'call' && this.#state !== 'header') this.#input.buffer = ''
      events.push(...this.#advance(true))
    } while (this.#state === 'call')
    return this.#state === 'header' ? [...events, ...this.#unfinishedHeader(cutOff)] : events
  }

  #advance(final: boolean): ParserEvent[] {
    const events: ParserEvent[] = []
    while (this.#state !== 'call') {
      if (this.#state === 'header') {
        const end = this.#input.buffer.indexOf(MESSAGE)
        if (end < 0) break
        this.#begin(this.#input.take(end + MESSAGE.length))
      } else {
        const { text, tag } = this.#input.next(BODY_ENDS, final)
        events.push(...this.#channels[this.#state].write(tag === null ? text : `${text}\n\n`))
        if (tag === null) break
        this.#state = 'header'
      }
    }
    return events
  }

  #begin(header: string): void {
    const recipient = recipientOf(header)
    const channel = [...header.matchAll(/<\|channel\|>\s*(\w*)/g)].at(-1)?.[1]
    // A result or a user's turn that the model makes up is not its answer.
    const madeUp = /<\|start\|>(?!assistant)\w/.test(header)
    this.#recipient = recipient ?? ''
    if (madeUp) this.#state = 'thought'
    else if (recipient !== null || (channel === 'commentary' && header.includes('json'))) this.#state = 'call'
    else this.#state = channel === 'analysis' ? 'thought' : 'text'
  }

  #readCall(cutOff: boolean): ParsedCall {
    const name = this.#recipient
    const body = this.#input.take(this.#input.buffer.length).trim() || '{}'
    const broken = (why: string): ParsedCall => brokenCall(name, `The call did not run: ${why}.`)
    const end = body.startsWith('{') ? endOfValue(body) : null
    const rest = body.slice(end ?? body.length).trimStart()
    const followed = BODY_ENDS.some((tag) => rest.startsWith(tag))
    this.#state = 'header'
    if (followed) this.#input.buffer = rest
    else if (cutOff) return brokenCall(name, CUT_OFF_CALL)
    if (name === '') return broken('its header must name the tool, as in to=functions.NAME')
    if (!body.startsWith('{')) return broken('its arguments must be a JSON object')
    if (end === null) return broken('its JSON ends before every quote and bracket is closed')
    try {
      const args = parseLeniently(followed ? body.slice(0, end) : body)
      return isObject(args) ? { name, arguments: args } : broken('its arguments must be a JSON object')
    } catch (error) {
      return broken(`its JSON is not valid (${messageOf(error)})`)
    }
  }

  /** A header with no body is a broken call if it has a recipient. Otherwise the model left its header out. */
  #unfinishedHeader(cutOff: boolean): ParserEvent[] {
    const header = this.#input.take(this.#input.buffer.length)
    const recipient = recipientOf(header)
    if (recipient !== null) {
      const why = cutOff ? CUT_OFF_CALL : 'The call did not run: its header is not followed by a message.'
      return [{ type: 'call', call: brokenCall(recipient, why) }]
    }
    if (cutOff && /^\s*(?:<|to?$)/.test(header)) return []
    const channel = header.includes('<|channel|>analysis') ? 'thought' : 'text'
    return this.#channels[channel].write(header.replace(HEADER_WORDS, ''))
  }
}

/** The recipient may stand before the channel or after it. */
function recipientOf(header: string): string | null {
  const recipient = /(?:^|\s)to=([^\s<{]*)/.exec(header)?.[1]
  return recipient === undefined || recipient === 'assistant' ? null : recipient.replace(/^functions\./, '')
}
