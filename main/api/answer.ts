/** Answers `POST /v1/chat/completions` in OpenAI's shapes, whole or as a stream of events. */
import type { Usage } from '../../shared/events.ts'
import type { ToolCall } from '../../shared/messages.ts'
import type { Call, Completion } from './complete.ts'
import { type ApiError, toApiError } from './errors.ts'
import type { ChatRequest } from './request.ts'

export type Listener = Pick<Call, 'onStart' | 'onText' | 'onProgress'>
type Run = (listener: Listener) => Promise<Completion>

/** Clients give up on a stream that is silent for minutes, as it is while a long prompt is read. */
const KEEP_ALIVE_MS = 5_000

const headOf = ({ id, model }: { id: string; model: string }) => ({
  id: `chatcmpl-${id}`,
  created: Math.floor(Date.now() / 1000),
  model,
})

const wireCall = ({ id, name, arguments: args }: ToolCall) => ({
  id,
  type: 'function',
  function: { name, arguments: JSON.stringify(args) },
})

const wireUsage = ({ input, cached, output, reasoning }: Usage) => ({
  prompt_tokens: input,
  completion_tokens: output,
  total_tokens: input + output,
  ...(cached !== null && { prompt_tokens_details: { cached_tokens: cached } }),
  ...(reasoning !== undefined && { completion_tokens_details: { reasoning_tokens: reasoning } }),
})

export async function wholeAnswer(run: Run): Promise<object> {
  let head = {}
  const { reply, usage } = await run({
    onStart(call) {
      head = headOf(call)
    },
    onText() {},
    onProgress() {},
  })
  const { text, thought, calls } = reply.message
  const message = {
    role: 'assistant',
    content: text || (calls.length > 0 ? null : ''),
    refusal: null,
    ...(thought && { reasoning_content: thought }),
    ...(calls.length > 0 && { tool_calls: calls.map(wireCall) }),
  }
  const choices = [{ index: 0, message, logprobs: null, finish_reason: reply.finish }]
  return { ...head, object: 'chat.completion', choices, usage: wireUsage(usage) }
}

/** Resolves once the call has started, so that a refusal still has its own status. A later error is the last event. */
export function streamedAnswer(
  { streamUsage }: ChatRequest,
  run: Run,
  onLateError: (error: ApiError) => void,
): Promise<ReadableStream<Uint8Array>> {
  const started = Promise.withResolvers<ReadableStream<Uint8Array>>()
  const encoder = new TextEncoder()
  let sink: ReadableStreamDefaultController<Uint8Array> | null = null
  let head: object | null = null
  let sentAt = 0
  const stream = new ReadableStream<Uint8Array>({
    start(controller) {
      sink = controller
    },
    cancel() {
      sink = null
    },
  })

  function send(line: string): void {
    sentAt = performance.now()
    sink?.enqueue(encoder.encode(`${line}\n\n`))
  }
  const chunk = (choices: object[], usage: object | null = null): void =>
    send(
      `data: ${JSON.stringify({ ...head, object: 'chat.completion.chunk', choices, ...(streamUsage && { usage }) })}`,
    )
  const delta = (change: object, finish: string | null = null): void =>
    chunk([{ index: 0, delta: change, logprobs: null, finish_reason: finish }])

  void run({
    onStart(call) {
      head = headOf(call)
      delta({ role: 'assistant', content: '' })
      started.resolve(stream)
    },
    onText: (channel, text) => delta({ [channel === 'text' ? 'content' : 'reasoning_content']: text }),
    onProgress() {
      if (performance.now() - sentAt > KEEP_ALIVE_MS) send(': working')
    },
  })
    .then(({ reply, usage }) => {
      for (const [index, call] of reply.message.calls.entries())
        delta({ tool_calls: [{ index, ...wireCall(call) }] })
      delta({}, reply.finish)
      if (streamUsage) chunk([], wireUsage(usage))
      send('data: [DONE]')
    })
    .catch((cause: unknown) => {
      const error = toApiError(cause)
      if (head === null) return started.reject(error)
      send(`data: ${JSON.stringify(error.body)}`)
      onLateError(error)
    })
    .finally(() => sink?.close())
  return started.promise
}
