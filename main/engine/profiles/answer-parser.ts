import type { ToolSpec } from '../../../shared/messages.ts'
import type { TurnResult } from '../engine.ts'
import { realCall } from './generic-calls.ts'
import { jsonCallName } from './json-call.ts'
import type { ParserEvent, ReplyParser } from './reply-parser.ts'
import { TaggedParser } from './tagged-parser.ts'
import { TrimmedChannel } from './trimmed-channel.ts'

/** How the generic profile's grammar spells the start of a final answer. */
const ANSWER_START = '<tool_call>[{"name": "answer", "arguments": {"text": "'
/** Whole characters and escapes of a JSON string. */
const STRING_RUN = /^(?:[^"\\]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*/
/** A whole call that ends in a file's text, whose quotes the grammar leaves free. */
const FILE_CALL =
  /^(<tool_call>\[\{"name": "(?:write|add)", "arguments": \{"path": "(?:[^"\\]|\\.)*"(?:, "reason": "(?:[^"\\]|\\.)*")?, "content": ")(.*)("\}\}\]<\/tool_call>)$/s

function withQuotesEscaped(reply: string): string {
  const [, head, content, tail] = FILE_CALL.exec(reply) ?? []
  return content === undefined
    ? reply
    : head + content.replace(/\\.|"/gs, (part) => (part === '"' ? '\\"' : part)) + tail
}

/** Streams the generic profile's `answer` call as ordinary text, and leaves other calls to `TaggedParser`. */
export class AnswerParser implements ReplyParser {
  readonly #calls: TaggedParser
  readonly #text = new TrimmedChannel('text')
  #state: 'undecided' | 'answer' | 'answered' | 'call' = 'undecided'
  #buffer = ''

  constructor(tools: ToolSpec[]) {
    this.#calls = new TaggedParser({ tools, inThought: false })
  }

  get pendingTool(): string | null {
    const name = this.#state === 'call' ? jsonCallName(this.#buffer.replace('<tool_call>', '')) : null
    return name && realCall({ name, arguments: {} }).name
  }

  push(chunk: string): ParserEvent[] {
    if (this.#state === 'answered') return []
    this.#buffer += chunk
    if (this.#state === 'call') return []
    if (this.#state === 'undecided') {
      if (ANSWER_START.startsWith(this.#buffer)) return []
      if (!this.#buffer.startsWith(ANSWER_START)) {
        this.#state = 'call'
        return []
      }
      this.#state = 'answer'
      this.#buffer = this.#buffer.slice(ANSWER_START.length)
    }
    const run = STRING_RUN.exec(this.#buffer)?.[0] ?? ''
    this.#buffer = this.#buffer.slice(run.length)
    if (this.#buffer.startsWith('"')) this.#state = 'answered'
    return this.#text.write(run.replace(/\\u.{4}|\\./g, (escaped) => JSON.parse(`"${escaped}"`)))
  }

  end(finish: TurnResult['finish']): ParserEvent[] {
    if (this.#state !== 'call') return []
    const events = [...this.#calls.push(withQuotesEscaped(this.#buffer)), ...this.#calls.end(finish)]
    return events.map((event) => (event.type === 'call' ? { ...event, call: realCall(event.call) } : event))
  }
}
