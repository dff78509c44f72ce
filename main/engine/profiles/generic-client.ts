/**
 * The generic profile for a client of the local API. The format is the same, but the tools are the client's:
 * whatever their names, they are shown as they are, with no example and none of the guidance for Flotilla's own.
 */
import type { Message, ToolSpec } from '../../../shared/messages.ts'
import { AnswerParser } from './answer-parser.ts'
import { ANSWER, withLineBreaks } from './generic-calls.ts'
import { callGrammar } from './generic-grammar.ts'
import { spacedJson } from './json-call.ts'
import type { Profile, Shield } from './profile.ts'

/** Under a name that the client has not taken. */
function answerBeside(tools: ToolSpec[]): ToolSpec {
  let { name } = ANSWER
  while (tools.some((tool) => tool.name === name)) name = `final_${name}`
  return { ...ANSWER, name }
}

function systemPrompt(system: string, tools: ToolSpec[]): string {
  const answer = answerBeside(tools)
  return [
    `${system}\nEvery reply is one tool call. When the task is done, call ${answer.name}.`.trimStart(),
    `Tools:\n${[...tools, answer].map((tool) => JSON.stringify(tool)).join('\n')}`,
    'Format:\n<tool_call>[{"name": "tool", "arguments": {"key": "value"}}]</tool_call>',
  ].join('\n\n')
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
    body(message, tools) {
      if (message.role === 'tool') return `<tool_response>\n${shield(message.text)}\n</tool_response>`
      if (message.role === 'user' || tools.length + message.calls.length === 0) return shield(message.text)
      const calls = message.calls.map(({ name, arguments: args }) => ({ name, arguments: args }))
      const list =
        calls.length > 0 ? calls : [{ name: answerBeside(tools).name, arguments: { text: message.text } }]
      const preface = calls.length > 0 && message.text ? `${shield(message.text)}\n` : ''
      return `${preface}<tool_call>${shield(withLineBreaks(spacedJson(list)))}</tool_call>`
    },
    grammar(tools, messages = [], choice) {
      if (tools.length === 0) return null
      const answer = answerBeside(tools)
      if (choice === 'none') return callGrammar([answer], false)
      if (choice)
        return callGrammar(
          tools.filter(({ name }) => choice === 'required' || name === choice.name),
          false,
        )
      const stuck = stuckOn(messages)
      return callGrammar([...tools.filter(({ name }) => name !== stuck), answer], false)
    },
    parser: (tools, prompt) =>
      tools.length > 0 ? new AnswerParser(tools, answerBeside(tools).name) : own.parser(tools, prompt),
  }
}
