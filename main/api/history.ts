/** Turns a client's messages into Flotilla's, and hashes them so that the way they were written out does not count. */
import { createHash, randomUUID } from 'node:crypto'
import { z } from 'zod'
import { messageOf } from '../../shared/errors.ts'
import type { AssistantMessage, Json, JsonObject, Message, ToolSpec } from '../../shared/messages.ts'
import { ApiError, invalid, unsupported } from './errors.ts'

const MAX_DEPTH = 64

const content = z.union(
  [
    z.string(),
    z.array(z.object({ type: z.string(), text: z.string().optional(), refusal: z.string().optional() })),
  ],
  'must be a string or a list of parts',
)
const callSchema = z.object({
  id: z.string(),
  function: z.object({ name: z.string().min(1), arguments: z.string() }),
})

/** Thoughts that a client sends back are dropped: the ledger has those that this model had. */
export const messageSchema = z.discriminatedUnion(
  'role',
  [
    z.object({ role: z.enum(['system', 'developer', 'user']), content, name: z.string().nullish() }),
    z.object({
      role: z.literal('assistant'),
      content: content.nullish(),
      tool_calls: z.array(callSchema).nullish(),
      function_call: z.null('must be left out: it is not supported, so use tool_calls').optional(),
      audio: z.null('must be left out: it is not supported').optional(),
    }),
    z.object({ role: z.literal('tool'), content, tool_call_id: z.string() }),
  ],
  'must have the role system, developer, user, assistant or tool',
)

type WireMessage = z.infer<typeof messageSchema>

export interface History {
  system: string
  /** The first is a user's, the last is no reply, and every call is followed by its result. */
  messages: Message[]
  /** The hash of each start of it that ends at a message. The last is the whole prompt's. */
  prefixes: string[]
}

export function historyOf(wire: WireMessage[]): History {
  const system: string[] = []
  const messages: Message[] = []
  for (let index = 0; index < wire.length; index++) {
    const message = wire[index]
    if (message === undefined) break
    const text = textOf(message, index)
    const id = randomUUID()
    if (message.role === 'tool')
      throw invalid(
        `messages[${index}].tool_call_id`,
        'names no unanswered call of the assistant message before it',
      )
    if (message.role === 'assistant') {
      // Templates expect every reply to answer something.
      if ((messages.at(-1)?.role ?? 'assistant') === 'assistant')
        messages.push({ id: randomUUID(), role: 'user', source: 'note', text: '' })
      const calls = (message.tool_calls ?? []).map(({ function: call }, at) => ({
        id: newCallId(),
        name: call.name,
        arguments: parseJson(
          call.arguments.trim() || '{}',
          `messages[${index}].tool_calls[${at}].function.arguments`,
        ),
      }))
      const reply: AssistantMessage = { id, role: 'assistant', text, thought: '', calls }
      messages.push(reply, ...resultsOf(reply, wire, index))
      index += calls.length
    } else if (message.role === 'user')
      messages.push({
        id,
        role: 'user',
        source: 'prompt',
        text: message.name ? `${message.name}: ${text}` : text,
      })
    else if (messages.length === 0) system.push(text)
    else messages.push({ id, role: 'user', source: 'note', text })
  }
  if ((messages.at(-1)?.role ?? 'assistant') === 'assistant')
    throw invalid(
      'messages',
      "must end with a user's message or a tool's result: continuing a reply is not supported",
    )
  return { system: system.join('\n\n'), messages, prefixes: chain(digest(system), messages) }
}

/** Templates pair results with calls by their order, which a client need not keep. */
function resultsOf({ calls }: AssistantMessage, wire: WireMessage[], index: number): Message[] {
  const asked = wire[index]
  const ids = asked?.role === 'assistant' ? (asked.tool_calls ?? []).map(({ id }) => id) : []
  const following = wire.slice(index + 1, index + 1 + calls.length)
  const taken = new Set<number>()
  return calls.map(({ id: callId, name }, at): Message => {
    const place = following.findIndex(
      (other, candidate) => !taken.has(candidate) && other.role === 'tool' && other.tool_call_id === ids[at],
    )
    const result = following[place]
    if (result === undefined)
      throw invalid(`messages[${index}].tool_calls[${at}]`, 'must be followed by a tool message with its id')
    taken.add(place)
    return {
      id: randomUUID(),
      role: 'tool',
      callId,
      name,
      status: 'ok',
      text: textOf(result, index + 1 + place),
    }
  })
}

function textOf({ content }: WireMessage, index: number): string {
  if (!Array.isArray(content)) return (content ?? '').toWellFormed()
  const texts = content.map(({ type, text, refusal }, at) => {
    const param = `messages[${index}].content[${at}]`
    if (type !== 'text' && type !== 'refusal')
      throw unsupported(param, `It is of the type ${type.slice(0, 40)}, and only text is taken`)
    const words = text ?? refusal
    if (words === undefined) throw invalid(`${param}.text`, 'is missing')
    return words
  })
  return texts.join('\n').toWellFormed()
}

export function newCallId(): string {
  return `call_${randomUUID().replaceAll('-', '').slice(0, 24)}`
}

/** `what` names the text in an error. */
export function parseJson(text: string, what: string): JsonObject {
  const param = what.startsWith('messages') ? what : null
  const refuse = (why: string): ApiError => new ApiError(400, 'invalid_json', `${what} ${why}.`, param)
  let value: Json
  try {
    value = JSON.parse(text)
  } catch (error) {
    // The rest of the parser's message can quote the text, and errors outlive the sessions that are deleted.
    throw refuse(`is not valid JSON${/ at position \d+/.exec(messageOf(error))?.[0] ?? ''}`)
  }
  if (typeof value !== 'object' || value === null || Array.isArray(value))
    throw refuse('must be a JSON object')
  if (deeperThan(MAX_DEPTH, value)) throw refuse(`is nested more than ${MAX_DEPTH} levels deep`)
  return value
}

function deeperThan(levels: number, value: Json): boolean {
  if (typeof value !== 'object' || value === null) return false
  return levels === 0 || Object.values(value).some((inner) => deeperThan(levels - 1, inner))
}

/** A hash for each message, of it and all before it under this opening. Equal hashes can share their tokens. */
export function linksOf({ system, messages }: History, tools: ToolSpec[]): string[] {
  return chain(digest([system, tools]), messages)
}

function chain(start: string, messages: Message[]): string[] {
  let last = start
  return messages.map((message) => {
    last = linkAfter(last, message)
    return last
  })
}

/** Ids, thoughts, the order of keys and the space round a reply are left out, since clients change them. */
export function linkAfter(previous: string, message: Message): string {
  if (message.role !== 'assistant')
    return digest([previous, message.role === 'user' ? message.source : 'tool', message.text])
  const calls = message.calls.map((call) => [call.name, call.arguments])
  return digest([previous, 'assistant', message.text.trim(), calls])
}

function digest(value: unknown): string {
  const sorted = (_key: string, inner: unknown): unknown =>
    typeof inner === 'object' && inner !== null && !Array.isArray(inner)
      ? Object.fromEntries(Object.entries(inner).sort(([a], [b]) => (a < b ? -1 : 1)))
      : inner
  return createHash('sha256').update(JSON.stringify(value, sorted)).digest('base64url')
}
