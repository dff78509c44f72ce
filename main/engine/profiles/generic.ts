/**
 * Any chat model. The template only wraps turns: tools are described in the system prompt and shown
 * in examples, a grammar holds every reply to one call, and the final answer is an `answer` call.
 */

import type { Frame, Message, ToolSpec } from '../../../shared/messages.ts'
import { AnswerParser } from './answer-parser.ts'
import { between, type ChatTemplate, FIRST, SECOND } from './chat-template.ts'
import { ANSWER, shownCall, shownTools, withLineBreaks } from './generic-calls.ts'
import { forClient } from './generic-client.ts'
import { exampleMessages } from './generic-example.ts'
import { callGrammar } from './generic-grammar.ts'
import { reminderAfter, withheld } from './generic-guidance.ts'
import { jsonEscaped, spacedJson } from './json-call.ts'
import { parametersOf } from './parameters.ts'
import { type Profile, type ProfileFamily, type Role, SAME_TURN, type Shield } from './profile.ts'
import { TaggedParser } from './tagged-parser.ts'

function systemPrompt({ system, tools }: Frame): string {
  if (tools.length === 0) return system
  const lines = shownTools(tools).map((tool) => {
    const names = parametersOf(tool).map(({ name, required }) => (required ? name : `${name}?`))
    return `- ${tool.name}(${names.join(', ')}): ${tool.description}`
  })
  return [
    `${system}\nEvery reply is one tool call. When the task is done, call answer.`,
    `Tools:\n${lines.join('\n')}`,
    'Format:\n<tool_call>[{"name": "tool", "arguments": {"key": "value"}}]</tool_call>',
  ].join('\n\n')
}

/** The system prompt goes into the first user's turn where the template refuses or drops it. */
function systemTurn(template: ChatTemplate, system: string, now: number): string {
  const user = { role: 'user', content: SECOND }
  try {
    const text = template.render([{ role: 'system', content: FIRST }, user], { reply: true, now })
    return between(text, null, FIRST) + system + between(text, FIRST, SECOND)
  } catch {
    return between(template.render([user], { reply: true, now }), null, SECOND) + system + SAME_TURN
  }
}

function create(template: ChatTemplate, shield: Shield): Profile {
  const user = (content: string) => ({ role: 'user', content })
  const assistant = (content: string) => ({ role: 'assistant', content })
  // Not the template's prompt for a reply, which may open a thought that the grammar has no room for.
  const toReply = between(template.render([user(FIRST), assistant(SECOND)]), FIRST, SECOND)
  const toUser = between(template.render([user('Go.'), assistant(FIRST), user(SECOND)]), FIRST, SECOND)

  function join(previous: Role, next: Role): string {
    if (next === 'assistant') return toReply
    return previous === 'assistant' ? toUser : SAME_TURN
  }

  function body(message: Message, tools: ToolSpec[], earlier: Message[] = []): string {
    const reminder = reminderAfter(message, earlier)
    return ownText(message, tools) + (reminder ? `\n${shield(reminder)}` : '')
  }

  function ownText(message: Message, tools: ToolSpec[]): string {
    // An image's reading is what the model would otherwise go on calling for.
    if (message.role === 'tool' || (message.role === 'user' && message.reading && tools.length > 0))
      return `<tool_response>\n${shield(message.text)}\n</tool_response>`
    if (message.role === 'user' || tools.length === 0) return shield(message.text)
    const calls =
      message.calls.length > 0 ? message.calls : [{ name: ANSWER.name, arguments: { text: message.text } }]
    const list = calls.map(shownCall)
    return `<tool_call>${shield(withLineBreaks(spacedJson(list)))}</tool_call>`
  }

  return {
    name: 'generic',
    sampling: () => ({ temperature: 0, topK: 40, topP: 0.95 }),
    escape: (text) => withLineBreaks(jsonEscaped(text)),
    opening(frame) {
      const example = exampleMessages(frame.tools)
      const turns = example.map(
        (message, index) =>
          body(message, frame.tools, example.slice(0, index)) +
          join(message.role, example[index + 1]?.role ?? 'user'),
      )
      return systemTurn(template, shield(systemPrompt(frame)), frame.createdAt) + turns.join('')
    },
    join,
    body,
    grammar(tools, messages = []) {
      const barred = withheld(
        messages,
        tools.map(({ name }) => name),
      )
      const offered = shownTools(tools).filter(({ name }) => !barred.includes(name))
      return tools.length > 0 ? callGrammar(offered.length > 0 ? offered : [ANSWER]) : null
    },
    parser: (tools) =>
      tools.length > 0 ? new AnswerParser(tools) : new TaggedParser({ tools, inThought: false }),
  }
}

export const generic: ProfileFamily = {
  name: 'generic',
  matches: () => true,
  create(template, shield) {
    const own = create(template, shield)
    return { ...own, client: forClient(own, shield) }
  },
}
