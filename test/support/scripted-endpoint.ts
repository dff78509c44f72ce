/** An OpenAI-style server on loopback whose replies a test scripts, one queue for each conversation. */
import type { ServerResponse } from 'node:http'
import { json } from 'node:stream/consumers'
import type { JsonObject } from '../../shared/messages.ts'
import { type LoopbackServer, serveOnLoopback } from './loopback.ts'

export const SCRIPTED_MODEL = 'scripted-model'
const SCRIPTED_WINDOW = 32_768
/** The answer to every request that offers no tools, such as one for a title. */
export const TOOLLESS_ANSWER = 'A short answer.'

export interface ScriptedReply {
  thought?: string
  text?: string
  calls?: { name: string; arguments: JsonObject }[]
  usage?: { input: number; cached?: number; output: number }
  /** Answers with this HTTP error in place of a reply. */
  error?: { status: number; message: string }
  /** Holds the reply open, after its thought and text and before its calls. */
  gate?: Pick<Gate, 'pass'>
}

export interface ChatRequest {
  messages: { role: string; content: string }[]
  tools?: unknown[]
  /** The request's header of that name. */
  authorization?: string
}

export interface Gate {
  /** Resolves once a reply is held here. */
  reached: Promise<void>
  release(): void
  /** The server's side: arrives, then waits for the release. */
  pass(): Promise<void>
}

export function gate(): Gate {
  const reached = Promise.withResolvers<void>()
  const released = Promise.withResolvers<void>()
  const pass = (): Promise<void> => {
    reached.resolve()
    return released.promise
  }
  return { reached: reached.promise, release: released.resolve, pass }
}

/** A reply that is one tool call. */
export function call(name: string, args: JsonObject): ScriptedReply {
  return { calls: [{ name, arguments: args }] }
}

interface Conversation {
  /** Adds replies. Each request takes the next one, and gets an HTTP error when none is left. */
  add(...replies: ScriptedReply[]): void
  requests: ChatRequest[]
  /** The last message of the last request: what the model was told most recently. */
  lastHeard(): string
}

export interface ScriptedEndpoint extends LoopbackServer {
  /** The base URL, ending in `/v1`. */
  url: string
  /** Scripts the conversation whose first prompt holds `prompt`. */
  script(prompt: string, ...replies: ScriptedReply[]): Conversation
}

export async function startScriptedEndpoint(): Promise<ScriptedEndpoint> {
  const scripts: { prompt: string; replies: ScriptedReply[]; requests: ChatRequest[] }[] = []

  function replyTo(request: ChatRequest): ScriptedReply {
    if (!request.tools?.length) return { text: TOOLLESS_ANSWER }
    const content = request.messages.find(({ role }) => role === 'user')?.content ?? ''
    // A message with images is a list of parts.
    const first = typeof content === 'string' ? content : JSON.stringify(content)
    const script = scripts.findLast(({ prompt }) => first.includes(prompt))
    script?.requests.push(request)
    return (
      script?.replies.shift() ?? { error: { status: 500, message: `No reply is scripted for: ${first}` } }
    )
  }

  const server = await serveOnLoopback((request, response) => {
    if (request.url === '/v1/models')
      sendJson(response, 200, { data: [{ id: SCRIPTED_MODEL, max_model_len: SCRIPTED_WINDOW }] })
    else if (request.url === '/v1/chat/completions')
      json(request)
        .then((body) =>
          sendReply(
            response,
            replyTo({ ...(body as ChatRequest), authorization: request.headers.authorization }),
          ),
        )
        .catch(() => response.destroy())
    else response.writeHead(404).end()
  })

  return {
    url: `${server.url}/v1`,
    stop: server.stop,
    script(prompt, ...replies) {
      const requests: ChatRequest[] = []
      scripts.push({ prompt, replies, requests })
      return {
        add: (...more) => void replies.push(...more),
        requests,
        lastHeard: () => requests.at(-1)?.messages.at(-1)?.content ?? '',
      }
    },
  }
}

function sendJson(response: ServerResponse, status: number, body: object): void {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body))
}

export async function sendReply(response: ServerResponse, reply: ScriptedReply): Promise<void> {
  const { thought = '', text = '', calls = [], usage, error } = reply
  if (error) {
    await reply.gate?.pass()
    return sendJson(response, error.status, { error: { message: error.message } })
  }
  const send = (chunk: object): void => void response.write(`data: ${JSON.stringify(chunk)}\n\n`)
  const sendDelta = (delta: object): void => send({ choices: [{ delta }] })
  response.writeHead(200, { 'content-type': 'text/event-stream' }).flushHeaders()
  for (const piece of piecesOf(thought)) sendDelta({ reasoning_content: piece })
  for (const piece of piecesOf(text)) sendDelta({ content: piece })
  await reply.gate?.pass()
  for (const [index, { name, arguments: args }] of calls.entries())
    sendDelta({
      tool_calls: [{ index, id: `call-${index}`, function: { name, arguments: JSON.stringify(args) } }],
    })
  send({ choices: [{ delta: {}, finish_reason: calls.length > 0 ? 'tool_calls' : 'stop' }] })
  if (usage) {
    const { input: prompt_tokens, output: completion_tokens, cached: cached_tokens } = usage
    send({
      choices: [],
      usage: { prompt_tokens, completion_tokens, prompt_tokens_details: { cached_tokens } },
    })
  }
  response.end('data: [DONE]\n\n')
}

function piecesOf(text: string): string[] {
  return text.match(/.{1,16}/gsu) ?? []
}
