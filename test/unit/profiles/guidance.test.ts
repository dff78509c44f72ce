import { expect, test } from 'vitest'
import { bucketNote, REPEATED_TEXT_NOTE } from '../../../main/kernel/notes.ts'
import { TOOL_SPECS } from '../../../main/tools/built-in.ts'
import type { Message, ToolResult } from '../../../shared/messages.ts'
import { frame, load, profileOf, reply, user } from './conversations.ts'

const profile = profileOf(load('microsoft-Phi-3.5-mini-instruct'))
const PROMPT = user('Mend it.')
const diff = (added: number) => ({ path: 'a', patch: '', added, removed: 0, created: false })
const note = (text: string): Message => ({ id: '', role: 'user', source: 'note', text })

function turn(name: string, result: Partial<ToolResult>, path = 'a'): Message[] {
  return [
    reply('', { id: '', name, arguments: { path } }),
    { id: '', role: 'tool', callId: '', name, status: 'ok', text: 'short', ...result },
  ]
}

function withheld(...messages: Message[]): string[] {
  const grammar = profile.grammar(frame.tools, [PROMPT, ...messages]) ?? ''
  return ['read', 'write', 'edit', 'shell', 'answer'].filter((name) => !grammar.includes(`"\\"${name}\\", `))
}

test('edit is offered only once the model has seen more than it could write out again', () => {
  expect(withheld(...turn('read', {}))).toEqual(['edit'])
  expect(withheld(...turn('read', { text: 'line\n'.repeat(300) }))).toEqual([])
  expect(withheld(...turn('read', { text: 'x\n[This is lines 1-2 of 90.]' }))).toEqual([])
  expect(withheld(...turn('search', { text: 'a.txt:3:found' }))).toEqual([])
  expect(withheld({ id: '', role: 'user', source: 'note', about: 'summary', text: 'So far.' })).toEqual([])
  const noWrite = frame.tools.filter(({ name }) => name !== 'write')
  expect(profile.grammar(noWrite, [PROMPT])).toContain('edit')
})

test('no answer follows a change that failed, until the model has tried three more', () => {
  const failures = ['a', 'b', 'c', 'd'].flatMap((path) => turn('write', { status: 'error' }, path))
  expect(withheld(...failures.slice(0, 6))).toContain('answer')
  expect(withheld(...failures)).not.toContain('answer')
})

test('an answer may follow a refusal, a denial, a failed command, or a change that had already worked', () => {
  for (const status of ['refused', 'denied'] as const)
    expect(withheld(...turn('write', { status }))).not.toContain('answer')
  expect(withheld(...turn('shell', { status: 'error' }))).not.toContain('answer')
  expect(withheld(...turn('write', { diff: diff(1) }), ...turn('write', { diff: diff(0) }))).not.toContain(
    'answer',
  )
})

test('a write that is sent to edit is followed by one', () => {
  const refused = turn('write', { status: 'error', text: 'Nothing was written. Use edit to change it.' })
  expect(withheld(...refused)).toEqual(['write', 'answer'])
  expect(withheld(...refused, ...turn('read', {}))).toEqual([])
})

test("an image's reading comes as a result, and is not asked for a third time", () => {
  const reading: Message = {
    id: '',
    role: 'user',
    source: 'note',
    text: 'Words',
    reading: { hash: 'h', name: 'a', by: [] },
  }
  expect(profile.body(reading, frame.tools, [PROMPT])).toBe(
    '<tool_response>\nWords\n</tool_response>\nTask: Mend it.',
  )
  expect(withheld(reading)).not.toContain('read')
  expect(withheld(reading, ...turn('read', {}), reading)).toContain('read')
})

test('a tool rests for one turn after the same call twice', () => {
  const twice = [...turn('shell', {}), ...turn('shell', {})]
  expect(withheld(...twice)).toContain('shell')
  expect(withheld(...twice, ...turn('read', {}))).not.toContain('shell')
  expect(withheld(...turn('shell', {}), ...turn('shell', {}, 'b'))).not.toContain('shell')
})

test('a short request is repeated after a read or a failure, and not after a change that worked', () => {
  const after = (name: string, result: Partial<ToolResult>, prompt = PROMPT): string =>
    profile.body(turn(name, result)[1] as Message, frame.tools, [prompt])
  expect(after('read', {})).toMatch(/\nTask: Mend it\.$/)
  expect(after('edit', { status: 'error' })).toMatch(/\nTask: Mend it\.$/)
  expect(after('write', { diff: diff(1) })).not.toContain('Task')
  expect(after('read', {}, user('Long. '.repeat(100)))).not.toContain('Task')
})

test('a context line changes neither what is withheld nor what is read last', () => {
  const line = note(bucketNote(40, 43) ?? '')
  expect(withheld(...turn('write', { status: 'error' }), line)).toContain('answer')
  expect(profile.body(line, frame.tools, [PROMPT, ...turn('read', {})])).toMatch(/\nTask: Mend it\.$/)
  expect(profile.body(line, frame.tools, [PROMPT, ...turn('write', { diff: diff(1) })])).not.toContain('Task')
})

test('after a reply that repeated itself the request comes again, and shell rests', () => {
  expect(withheld(note(REPEATED_TEXT_NOTE))).toContain('shell')
  expect(profile.body(note(REPEATED_TEXT_NOTE), frame.tools, [PROMPT])).toMatch(/\nTask: Mend it\.$/)
})

test('job is offered once there is one, and rests after the same failure twice', () => {
  const offered = (...messages: Message[]) =>
    profile.grammar(TOOL_SPECS, [PROMPT, ...messages])?.includes('"\\"job\\", ')
  const started = turn('shell', { text: 'Started job 1.' })
  const twice = (result: Partial<ToolResult>) => [...started, ...turn('job', result), ...turn('job', result)]
  expect(offered()).toBe(false)
  expect(offered(...twice({}))).toBe(true)
  expect(offered(...twice({ status: 'error' }))).toBe(false)
})

test('a call is written with real line breaks, which the parser reads back', () => {
  const call = { name: 'write', arguments: { path: 'a', content: 'print("a\\n")\nend\n' } }
  const text = profile.body(reply('', { id: '', ...call }), frame.tools)
  expect(text).toContain('print(\\"a\\\\n\\")\nend\n')
  const parser = profile.parser(frame.tools, '')
  expect([...parser.push(text), ...parser.end('stop')]).toEqual([{ type: 'call', call }])
})

test('add is write with append, and quotes that the model left bare stay in the file', () => {
  const parser = profile.parser(frame.tools, '')
  const text = String.raw`<tool_call>[{"name": "add", "arguments": {"path": "a", "content": "[{\"k\": ""}] "x""}}]</tool_call>`
  const pushed = parser.push(text)
  expect(parser.pendingTool).toBe('write')
  const call = { name: 'write', arguments: { path: 'a', content: '[{"k": ""}] "x"', append: true } }
  expect([...pushed, ...parser.end('stop')]).toEqual([{ type: 'call', call }])
  expect(profile.body(reply('', { id: '', ...call }), frame.tools)).toMatch(/"name": "add".*x\\""\}\}/)
})

test('add is offered only for a request to add something', () => {
  expect(profile.grammar(frame.tools, [user('Change Hello to Welcome.')])).not.toContain('"\\"add\\", ')
  expect(profile.grammar(frame.tools, [user('Add a greeting.')])).toContain('"\\"add\\", ')
})

test('a request that spells a change out begins with edit, however short the file, and may go on to write', () => {
  const request = user('Change Hello to Welcome.')
  expect(withheld(request)).toEqual(['write'])
  expect(withheld(request, ...turn('read', {}))).toEqual([])
})
