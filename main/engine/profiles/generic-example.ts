/** The worked examples that a generic opening shows as earlier turns. A small model copies their shape. */
import type { JsonObject, Message, ToolSpec } from '../../../shared/messages.ts'
import { lookNote } from '../../kernel/notes.ts'

interface Example {
  prompt: string
  /** The project's files, with the text of those that the prompt names. */
  files: Record<string, string | null>
  steps: { name: string; arguments: JsonObject; result: string }[]
  answer: string
}

/** Each ends as soon as its work is done: any step after that would be copied into every task. */
const EXAMPLES: Example[] = [
  {
    prompt: 'Make the soup cost 7.',
    files: { 'prices.txt': null },
    steps: [
      { name: 'search', arguments: { pattern: 'soup' }, result: 'prices.txt:412:soup 6' },
      {
        name: 'edit',
        arguments: { path: 'prices.txt', old: 'soup 6', new: 'soup 7' },
        result: 'Edited prices.txt at line 412.',
      },
    ],
    answer: 'The soup costs 7 now.',
  },
  {
    prompt: 'Rename wine.md to drinks.md.',
    files: { 'wine.md': 'Rioja' },
    steps: [
      { name: 'shell', arguments: { command: 'mv wine.md drinks.md' }, result: '[No output. Exit code 0.]' },
    ],
    answer: 'I renamed wine.md to drinks.md.',
  },
  {
    prompt: 'Who cooks on Monday?',
    files: { 'drinks.md': null, 'rota.md': null },
    steps: [{ name: 'read', arguments: { path: 'rota.md' }, result: 'Sunday: Ann\nMonday: Raj' }],
    answer: 'Raj cooks on Monday.',
  },
  {
    prompt: 'Add a function closed to sign.py.',
    files: { 'sign.py': 'def opened():\n    return "Open"' },
    steps: [
      {
        name: 'write',
        arguments: { path: 'sign.py', content: 'def closed():\n    return "Closed"\n', append: true },
        result: 'Added 2 lines to the end of sign.py.',
      },
    ],
    answer: 'I added closed to sign.py.',
  },
  {
    prompt: 'The bill is too low. Fix it.',
    files: {
      'bill.py': 'def bill(meal, tip):\n    return meal - tip\n\n\ndef thanks():\n    return "Thanks"',
    },
    steps: [
      {
        name: 'write',
        arguments: {
          path: 'bill.py',
          reason: 'meal - tip takes the tip away. It should be meal + tip.',
          content: 'def bill(meal, tip):\n    return meal + tip\n\n\ndef thanks():\n    return "Thanks"\n',
        },
        result: 'Wrote bill.py (6 lines).',
      },
    ],
    answer: 'I fixed bill.py.',
  },
]

/** Leaves out an example that needs a tool which the frame lacks. All need `read`, for their first look. */
export function exampleMessages(tools: ToolSpec[]): Message[] {
  const offered = new Set(tools.map((tool) => tool.name))
  if (!offered.has('read')) return []
  return EXAMPLES.filter(({ steps }) => steps.every((step) => offered.has(step.name))).flatMap(toMessages)
}

function toMessages({ prompt, files, steps, answer }: Example): Message[] {
  const reply = { id: '', role: 'assistant', thought: '' } as const
  const shown = Object.entries(files).flatMap(([path, text]) => (text === null ? [] : { path, text }))
  const look = lookNote({ names: Object.keys(files), whole: true, shown })
  return [
    { id: '', role: 'user', source: 'prompt', text: prompt },
    { id: '', role: 'user', source: 'note', about: 'look', text: look },
    ...steps.flatMap(({ result, ...call }): Message[] => [
      { ...reply, text: '', calls: [{ id: '', ...call }] },
      { id: '', role: 'tool', callId: '', name: call.name, status: 'ok', text: result },
    ]),
    { ...reply, text: answer, calls: [] },
  ]
}
