/** What the families have in common whose own templates know tools. */

import type { Frame, JsonObject, ToolCall } from '../../../shared/messages.ts'
import type { ProfileName } from '../../../shared/settings.ts'
import { between, type ChatTemplate, FIRST, type RenderOptions, SECOND } from './chat-template.ts'
import { plainTool } from './plain-schema.ts'
import { type Profile, type Role, SAME_TURN, type Shield } from './profile.ts'
import { TaggedParser } from './tagged-parser.ts'

export interface NativeFormat {
  name: ProfileName
  /** What goes between `<tool_call>` and `</tool_call>`. */
  callBody(call: ToolCall): string
  /** What separates a reply's text from its first call. */
  beforeCalls: string
  escape: Profile['escape']
}

const PROBE_TOOL = { name: 'probe', description: 'A probe.', parameters: { type: 'object', properties: {} } }
const PROBE_CALL = { id: 'probe0001', type: 'function', function: { name: 'probe', arguments: {} } }
/** For a template that writes each schema out in its own notation. */
export function withPlainTools(frame: Frame): Frame {
  return { ...frame, tools: frame.tools.map(plainTool) }
}

export const ASKING: JsonObject = { role: 'user', content: 'Go.' }
export const CALLING: JsonObject = { role: 'assistant', content: '', tool_calls: [PROBE_CALL] }

/** Qwen's figures for precise coding with thoughts, and for replies without. */
const THINKING = { temperature: 0.6, topK: 20, topP: 0.95 }
const DIRECT = { temperature: 0.7, topK: 20, topP: 0.8 }

/** Shields every string and key. Shielding the JSON's text would miss a marker that holds a quote. */
export function shieldJson<Value>(value: Value, shield: Shield): Value {
  return JSON.parse(
    JSON.stringify(value).replace(/"(?:[^"\\]+|\\.)*"/g, (text) => JSON.stringify(shield(JSON.parse(text)))),
  )
}

/** The template's own system turn and tools, up to the text of the first user's message. */
export function nativeOpening(
  template: ChatTemplate,
  shield: Shield,
  frame: Frame,
  options: Pick<RenderOptions, 'thinking' | 'effort'> = {},
): string {
  const messages = [
    { role: 'system', content: shield(frame.system) },
    { role: 'user', content: FIRST },
  ]
  const tools = shieldJson(frame.tools, shield)
  return between(
    template.render(messages, { ...options, tools, reply: true, now: frame.createdAt }),
    null,
    FIRST,
  )
}

/** A family that writes `<tool_call>` and `<think>`. */
export function nativeProfile(format: NativeFormat, template: ChatTemplate, shield: Shield): Profile {
  const render = (messages: JsonObject[], reply = false, thinking = false): string =>
    template.render([{ role: 'system', content: 'Help.' }, ...messages], {
      tools: [PROBE_TOOL],
      reply,
      thinking,
    })

  function join(previous: Role, next: Role, thinking: boolean): string {
    if (previous === 'user' && next === 'user') return SAME_TURN
    const second = { role: next, content: SECOND }
    if (previous === 'assistant' && next === 'tool') {
      return between(between(render([ASKING, CALLING, second]), null, SECOND), '</tool_call>', null)
    }
    const lead = { user: [], assistant: [ASKING], tool: [ASKING, CALLING] }[previous]
    const first = [...lead, { role: previous, content: FIRST }]
    if (next === 'assistant') return between(render(first, true, thinking), FIRST, null)
    return between(render([...first, second]), FIRST, SECOND)
  }

  return {
    name: format.name,
    sampling: (thinking) => (thinking && template.source.includes('<think>') ? THINKING : DIRECT),
    escape: format.escape,
    opening: (frame) => nativeOpening(template, shield, frame),
    join,
    body(message) {
      if (message.role !== 'assistant') return shield(message.text)
      const calls = message.calls.map((call) => `<tool_call>\n${shield(format.callBody(call))}\n</tool_call>`)
      return [shield(message.text), calls.join('\n')].filter(Boolean).join(format.beforeCalls)
    },
    grammar: () => null,
    parser: (tools, prompt) => new TaggedParser({ tools, inThought: /<think>\s*$/.test(prompt) }),
  }
}
