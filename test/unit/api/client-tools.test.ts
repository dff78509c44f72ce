import { expect, test } from 'vitest'
import { ChatTemplate } from '../../../main/engine/profiles/chat-template.ts'
import { generic } from '../../../main/engine/profiles/generic.ts'
import { profileFor } from '../../../main/engine/profiles/profile.ts'
import type { Frame, Message, ToolSpec } from '../../../shared/messages.ts'

const SOURCE = '{% for m in messages %}<{{ m.role }}>{{ m.content }}</>{% endfor %}'
const tools = ['read', 'write', 'edit', 'add', 'answer'].map(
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

test("a client's tools that share the names of Flotilla's get none of its tuning", () => {
  const opening = profile.opening(frame, false)
  expect(opening).toContain(JSON.stringify(tools[1]))
  expect(opening).not.toContain('<assistant>')
  expect(profile.body(result, tools, [prompt])).toBe('<tool_response>\na\n</tool_response>')
  const [root] = profile.grammar(tools, [prompt])?.split('\n') ?? []
  for (const { name } of tools) expect(root).toContain(`\\"${name}\\"`)
  expect(root).not.toContain('reason')
})

test("a client's add and answer are calls like any other, beside the final answer", () => {
  const read = (name: string, args: string) => {
    const parser = profile.parser(tools, '')
    return [
      ...parser.push(`<tool_call>[{"name": "${name}", "arguments": ${args}}]</tool_call>`),
      ...parser.end('stop'),
    ]
  }
  for (const name of ['add', 'answer'])
    expect(read(name, '{"row": 1}')).toEqual([{ type: 'call', call: { name, arguments: { row: 1 } } }])
  expect(read('final_answer', '{"text": "Done."}')).toEqual([{ type: 'text', text: 'Done.' }])
})

test('tool_choice narrows the grammar', () => {
  const names = (choice: Parameters<typeof profile.grammar>[2]) =>
    ['edit', 'read', 'final_answer'].filter((name) =>
      profile.grammar(tools, [prompt], choice)?.includes(`\\"${name}\\"`),
    )
  expect([names('none'), names('required'), names({ name: 'edit' })]).toEqual([
    ['final_answer'],
    ['edit', 'read'],
    ['edit'],
  ])
})
