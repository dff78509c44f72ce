/** The one place where a conversation becomes an OpenAI request. */

import type {
  ChatCompletionContentPart,
  ChatCompletionCreateParamsStreaming,
  ChatCompletionMessageParam,
} from 'openai/resources/chat/completions'
import type { Message } from '../../../shared/messages.ts'
import type { TurnRequest } from '../engine.ts'
import { imageParts } from './images.ts'
import type { Server } from './server.ts'

export function toChatRequest(request: TurnRequest, server: Server): ChatCompletionCreateParamsStreaming {
  const { frame, messages, maxOutput, temperature, thinking, toolChoice, seed, topP } = request
  const { kind, model } = server
  // Strict servers refuse fields that they do not know, so each extension goes only where it is known.
  const rendersTemplates = kind === 'llama-server' || kind === 'vllm'
  return {
    model,
    messages: toChatMessages(frame.system, messages, rendersTemplates, request.images),
    max_tokens: maxOutput,
    stream: true,
    stream_options: { include_usage: true },
    ...(frame.tools.length > 0 && {
      tools: frame.tools.map((tool) => ({ type: 'function', function: tool })),
    }),
    ...(toolChoice &&
      frame.tools.length > 0 && {
        tool_choice: typeof toolChoice === 'string' ? toolChoice : { type: 'function', function: toolChoice },
      }),
    ...(temperature !== null && { temperature }),
    ...(topP !== undefined && { top_p: topP }),
    ...(seed !== undefined && { seed }),
    ...(kind === 'llama-server' && { return_progress: true }),
    ...(!thinking && rendersTemplates && { chat_template_kwargs: { enable_thinking: false } }),
    ...(!thinking && kind === 'ollama' && { reasoning_effort: 'none' }),
  }
}

/** Thoughts sent back let the server's cache match what the model wrote. */
export function toChatMessages(
  system: string,
  messages: Message[],
  withThoughts: boolean,
  images?: TurnRequest['images'],
): ChatCompletionMessageParam[] {
  const chat: ChatCompletionMessageParam[] = system ? [{ role: 'system', content: system }] : []
  // Mistral's templates take only ids of nine letters and digits.
  const callIds = new Map<string, string>()
  const wireId = (id: string): string => {
    const known = callIds.get(id) ?? `call${callIds.size.toString(36).padStart(5, '0')}`
    callIds.set(id, known)
    return known
  }
  const pictures = imageParts(messages, images)
  const ofResults: ChatCompletionContentPart[] = []
  for (const [index, message] of messages.entries()) {
    const parts = pictures.get(message) ?? []
    if (message.role === 'user') {
      addUser(chat, parts.length > 0 ? [...parts, ...asParts(message.text)] : message.text)
    } else if (message.role === 'tool') {
      chat.push({
        role: 'tool',
        tool_call_id: wireId(message.callId),
        content: message.text || '(no output)',
      })
      // Only a user's message takes images, and none may come between a reply's results.
      ofResults.push(...parts)
      if (ofResults.length > 0 && messages[index + 1]?.role !== 'tool') addUser(chat, ofResults.splice(0))
    } else if (message.text.trim() || message.calls.length > 0) {
      const calls = message.calls.map((call) => ({
        id: wireId(call.id),
        type: 'function' as const,
        function: {
          name: call.name.replace(/[^\w-]/g, '_').slice(0, 64) || 'unknown',
          arguments: JSON.stringify(call.arguments),
        },
      }))
      chat.push({
        role: 'assistant',
        content: message.text,
        ...(calls.length > 0 && { tool_calls: calls }),
        ...(withThoughts && message.thought && { reasoning_content: message.thought }),
      })
    }
  }
  return chat
}

type Content = string | ChatCompletionContentPart[]

/** Many templates throw unless the user and the assistant take turns. */
function addUser(chat: ChatCompletionMessageParam[], content: Content): void {
  const last = chat.at(-1)
  if (last?.role !== 'user') chat.push({ role: 'user', content })
  else if (typeof last.content === 'string' && typeof content === 'string') last.content += `\n\n${content}`
  else last.content = [...asParts(last.content), ...asParts(content)]
}

function asParts(content: Content): ChatCompletionContentPart[] {
  if (typeof content !== 'string') return content
  return content ? [{ type: 'text', text: content }] : []
}
