import { expect, test } from 'vitest'
import { ChatTemplate } from '../../../main/engine/profiles/chat-template.ts'
import { generic } from '../../../main/engine/profiles/generic.ts'
import { profileFor } from '../../../main/engine/profiles/profile.ts'
import type { Frame, Message, ToolSpec } from '../../../shared/messages.ts'

const SOURCE = '{% for m in messages %}<{{ m.role }}>{{ m.content }}</>{% endfor %}'
const names = ['read', 'write', 'edit', 'add', 'answer']
const tools = names.map(
  (name): ToolSpec => ({
    name,
    description: 'Theirs.',
    parameters: { type: 'object', properties: { row: { type: 'integer' } }, required: ['row'] },
  }),
)
const frame: Frame = { id: '', system: 'Help.', tools, createdAt: 0, client: true }
const profile = profileFor(
  generic.create(new ChatTemplate(SOURCE, '', ''), (text) => text),
  frame,
)
const prompt: Message = { id: '', role: 'user', source: 'prompt', text: 'Change a to b.' }
const result: Message = { id: '', role: 'tool', callId: '', name: 'read', status: 'ok', text: 'a' }

function allowed(messages: Message[], choice?: Parameters<typeof profile.grammar>[2]): string[] {
  const grammar = profile.grammar(tools, messages, choice) ?? ''
  return [
    ...names.filter((name) => grammar.includes(`\\"${name}\\"`)),
    ...(grammar.includes('prose') ? ['prose'] : []),
  ]
}

test("a client's tools that share the names of Flotilla's get none of its tuning", () => {
  const opening = profile.opening(frame, false)
  expect(opening).toContain('{"name": "write", "description": "Theirs.", "parameters": {')
  expect(opening).not.toContain('<assistant>')
  expect(profile.body(result, tools, [prompt])).not.toContain(prompt.text)
  expect(allowed([prompt])).toEqual([...names, 'prose'])
  expect(profile.grammar(tools, [prompt])).not.toContain('reason')
})

test("a client's add and answer are calls like any other, and an answer is plain text", () => {
  const read = (reply: string) => {
    const parser = profile.parser(tools, '')
    return [...parser.push(reply), ...parser.end('stop')]
  }
  for (const name of ['add', 'answer']) {
    const events = read(`<tool_call>[{"name": "${name}", "arguments": {"row": 1}}]</tool_call>`)
    expect(events).toEqual([{ type: 'call', call: { name, arguments: { row: 1 } } }])
  }
  expect(read('Done.')).toEqual([{ type: 'text', text: 'Done.' }])
})

test('tool_choice narrows the grammar, and so does a call that has had the same result twice', () => {
  expect(allowed([prompt], 'none')).toEqual(['prose'])
  expect(allowed([prompt], 'required')).toEqual(names)
  expect(allowed([prompt], { name: 'edit' })).toEqual(['edit'])
  const reply: Message = {
    id: '',
    role: 'assistant',
    text: '',
    thought: '',
    calls: [{ id: '', name: 'read', arguments: {} }],
  }
  expect(allowed([prompt, reply, result, reply, result])).not.toContain('read')
  expect(allowed([prompt, reply, result, reply, { ...result, text: 'b' }])).toContain('read')
})
