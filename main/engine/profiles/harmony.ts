/** OpenAI's Harmony format, which gpt-oss speaks. Every message is a header and a body. */
import type { Message } from '../../../shared/messages.ts'
import type { ChatTemplate } from './chat-template.ts'
import { HarmonyParser } from './harmony-parser.ts'
import { jsonEscaped, spacedJson } from './json-call.ts'
import { nativeOpening, withPlainTools } from './native-tools.ts'
import type { Profile, ProfileFamily, Role, Shield } from './profile.ts'

const TAGS = ['<|start|>', '<|channel|>', '<|message|>', '<|end|>', '<|call|>']
/** A result's header names its tool, and a reply's its channel, so those are part of the body. */
const HEADERS: Record<Role, string> = {
  user: '<|start|>user<|message|>',
  assistant: '<|start|>assistant',
  tool: '<|start|>',
}

const matches = (source: string): boolean => TAGS.every((tag) => source.includes(tag))

/** An answer ends at `<|return|>`, which the model must never read: in a prompt, `<|end|>` stands for it. */
function join(previous: Role, next: Role): string {
  return (previous === 'assistant' && next === 'tool' ? '<|call|>' : '<|end|>') + HEADERS[next]
}

function analysis(text: string): string {
  return `<|channel|>analysis<|message|>${text}<|end|>${HEADERS.assistant}`
}

function create(template: ChatTemplate, shield: Shield): Profile {
  if (!matches(template.source)) throw new Error("Its chat template is not Harmony's.")
  const address = (name: string): string => `functions.${shield(name || 'unknown')}`

  function body(message: Message): string {
    if (message.role === 'tool') {
      const text = shield(JSON.stringify(message.text))
      return `${address(message.name)} to=assistant<|channel|>commentary<|message|>${text}`
    }
    const text = shield(message.text)
    if (message.role === 'user') return text
    if (message.calls.length === 0) return `<|channel|>final<|message|>${text}`
    const calls = message.calls.map(
      (call) =>
        ` to=${address(call.name)}<|channel|>commentary json<|message|>${shield(spacedJson(call.arguments))}`,
    )
    return (text && analysis(text)) + calls.join(`<|call|>${HEADERS.assistant}`)
  }

  return {
    name: 'harmony',
    // llama.cpp can name it the end-of-turn token, and node-llama-cpp then overrules llama.cpp's own exception.
    notAnEnd: '<|end|>',
    // The makers set no top-k, but without one llama.cpp sorts the whole vocabulary for every token.
    sampling: () => ({ temperature: 1, topK: 128, topP: 1 }),
    escape: jsonEscaped,
    opening: (frame, thinking) =>
      nativeOpening(template, shield, withPlainTools(frame), { effort: thinking ? 'medium' : 'low' }),
    join,
    // The format has no way to turn thoughts off, so the reply begins after an empty one.
    lead: (text, thinking) => (thinking ? text : text + analysis('')),
    body,
    grammar: () => null,
    parser: () => new HarmonyParser(),
  }
}

export const harmony: ProfileFamily = { name: 'harmony', matches, create }
