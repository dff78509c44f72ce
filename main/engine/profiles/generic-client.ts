/**
 * The generic profile for a client of the local API. Calls have the same format, but the tools are the client's:
 * whatever their names, they are shown as they are, with no example and none of the guidance for Flotilla's own.
 * With no example to show an `answer` call, an answer is plain text.
 */
import type { Message, ToolSpec } from '../../../shared/messages.ts'
import { withLineBreaks } from './generic-calls.ts'
import { callGrammar } from './generic-grammar.ts'
import { spacedJson } from './json-call.ts'
import type { Profile, Shield } from './profile.ts'
import { TaggedParser } from './tagged-parser.ts'

/** Text in which no call can begin. */
const PROSE = 'prose ::= ([^<] | "<" [^t] | "<t" [^o] | "<to" [^o])+'

function systemPrompt(system: string, tools: ToolSpec[]): string {
  return [
    `${system}\n\nYou have access to the following tools:\n<tools>${spacedJson(tools.map((tool) => ({ ...tool })))}</tools>`.trimStart(),
    'To use a tool, reply in exactly this format:\n<tool_call>[{"name": "tool", "arguments": {"key": "value"}}]</tool_call>',
    'Once you have its response, or if no tool is needed, answer in plain text.',
  ].join('\n\n')
}

function callOrProse(tools: ToolSpec[]): string {
  if (tools.length === 0) return `root ::= prose\n${PROSE}`
  return `root ::= call | prose call?\n${PROSE}\n${callGrammar(tools, false).replace('root', 'call')}`
}

/** The tool whose last two calls were alike and had the same result. A greedy model would call it for ever. */
function stuckOn(messages: Message[]): string | null {
  const [first, second] = [messages.slice(-4, -2), messages.slice(-2)].map(([reply, result]) =>
    reply?.role === 'assistant' && result?.role === 'tool'
      ? JSON.stringify([reply.calls.map((call) => [call.name, call.arguments]), result.text])
      : null,
  )
  const last = messages.at(-1)
  return first === second && first !== null && last?.role === 'tool' ? last.name : null
}

export function forClient(own: Profile, shield: Shield): Profile {
  return {
    ...own,
    opening({ system, tools, ...frame }, thinking) {
      const described = tools.length > 0 ? systemPrompt(system, tools) : system
      return own.opening({ ...frame, system: described, tools: [] }, thinking)
    },
    body(message) {
      if (message.role === 'tool') return `<tool_response>\n${shield(message.text)}\n</tool_response>`
      if (message.role === 'user' || message.calls.length === 0) return shield(message.text)
      const calls = message.calls.map(({ name, arguments: args }) => ({ name, arguments: args }))
      const preface = message.text && `${shield(message.text)}\n`
      return `${preface}<tool_call>${shield(withLineBreaks(spacedJson(calls)))}</tool_call>`
    },
    grammar(tools, messages = [], choice) {
      if (tools.length === 0) return null
      if (choice === 'none') return callOrProse([])
      if (choice)
        return callGrammar(
          tools.filter(({ name }) => choice === 'required' || name === choice.name),
          false,
        )
      const stuck = stuckOn(messages)
      return callOrProse(tools.filter(({ name }) => name !== stuck))
    },
    parser: (tools) => new TaggedParser({ tools, inThought: false }),
  }
}
