/** Gemma 4. Calls and their results all stay inside the model's one turn. */
import type { JsonObject, Message } from '../../../shared/messages.ts'
import { between, type ChatTemplate, FIRST, SECOND } from './chat-template.ts'
import { CLOSE_CALL, gemmaValue, OPEN_CALL, QUOTE } from './gemma-call.ts'
import { CLOSE_THOUGHT, GemmaParser, OPEN_THOUGHT } from './gemma-parser.ts'
import { ASKING, CALLING, nativeOpening, shieldJson, withPlainTools } from './native-tools.ts'
import { type Profile, type ProfileFamily, type Role, SAME_TURN, type Shield } from './profile.ts'

/** llama.cpp ends a reply at this token, as it does at `<turn|>`. */
const OPEN_RESULT = '<|tool_response>'
const CLOSE_RESULT = `${QUOTE}}<tool_response|>`
const THINKING_ON = '<|turn>system\n<|think|>'

const matches = (source: string): boolean =>
  [`${OPEN_CALL}call:`, OPEN_RESULT].every((tag) => source.includes(tag))

function create(template: ChatTemplate, shield: Shield): Profile {
  if (!matches(template.source)) throw new Error("Its chat template is not Gemma 4's.")
  const user = (content: string): JsonObject => ({ role: 'user', content })
  // The one form of a result that every revision of the template knows.
  const answered = { ...CALLING, tool_responses: [{ name: 'probe', response: FIRST }] }
  const toUser = between(
    template.render([ASKING, { role: 'assistant', content: FIRST }, user(SECOND)]),
    FIRST,
    SECOND,
  )

  function join(previous: Role, next: Role, thinking: boolean): string {
    if (next === 'assistant') {
      const messages = previous === 'tool' ? [ASKING, answered] : [user(FIRST)]
      return between(template.render(messages, { reply: true, thinking }), FIRST, null)
    }
    if (previous === 'user') return SAME_TURN
    return (previous === 'tool' ? CLOSE_RESULT : '') + (next === 'tool' ? OPEN_RESULT : toUser)
  }

  function body(message: Message): string {
    if (message.role === 'user') return shield(message.text)
    if (message.role === 'tool')
      return `response:${shield(message.name || 'unknown')}{value:${QUOTE}${shield(message.text)}`
    const calls = message.calls.map((call) => {
      const args = gemmaValue(shieldJson(call.arguments, shield))
      return `${OPEN_CALL}call:${shield(call.name || 'unknown')}${args}${CLOSE_CALL}`
    })
    return shield(message.text) + calls.join('')
  }

  return {
    name: 'gemma',
    sampling: () => ({ temperature: 1, topK: 64, topP: 0.95 }),
    escape: (text) => text,
    opening: (frame, thinking) => nativeOpening(template, shield, withPlainTools(frame), { thinking }),
    join,
    // The switch is in the opening, which is frozen. A reply that differs from it begins with its thought open, or closed.
    lead(text, thinking, openingStart) {
      if (openingStart.includes(THINKING_ON) === thinking) return text
      return `${text.split(OPEN_THOUGHT, 1)[0]}${OPEN_THOUGHT}\n${thinking ? '' : CLOSE_THOUGHT}`
    },
    body,
    grammar: () => null,
    parser: (tools, prompt) => new GemmaParser({ tools, inThought: prompt.trimEnd().endsWith(OPEN_THOUGHT) }),
  }
}

export const gemma: ProfileFamily = { name: 'gemma', matches, create }
