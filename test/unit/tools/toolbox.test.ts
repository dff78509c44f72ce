import fc from 'fast-check'
import { expect, test } from 'vitest'
import { TOOL_SPECS } from '../../../main/tools/built-in.ts'
import type { JsonObject } from '../../../shared/messages.ts'
import { createBench } from './bench.ts'

test('the tools and their arguments keep their public names and order', () => {
  const signatures = TOOL_SPECS.map(({ name, parameters }) => {
    const required = (parameters.required ?? []) as string[]
    const names = Object.keys(parameters.properties as JsonObject)
    return `${name}(${names.map((key) => (required.includes(key) ? key : `${key}?`)).join(', ')})`
  })
  expect(signatures).toEqual([
    'read(path, offset?, limit?)',
    'write(path, content, append?)',
    'edit(path, old, new, all?)',
    'search(pattern?, path?, glob?)',
    'query(path, sql?, decimal?)',
    'shell(command, timeout_secs?, background?, unsandboxed?)',
    'job(id?, action)',
    'ask-user(question, options?)',
    'delegate(task, kind?, fork?, deadline_secs?)',
    'session-status()',
    'remind(text?, when?, cancel?)',
    'memory(action, text, all_projects?)',
    'look(image, question?)',
  ])
})

test('the specs are short and carry no schema noise', () => {
  const json = JSON.stringify(TOOL_SPECS)
  expect(json.length).toBeLessThan(270 * TOOL_SPECS.length)
  expect(json).not.toMatch(/\$schema|minimum|maximum|minLength|additionalProperties/)
})

test('an unknown tool is invalid, and the known ones are named', async () => {
  expect(await createBench().run('delete', {})).toMatchObject({
    status: 'invalid',
    text: 'There is no tool "delete". The tools are read, write, edit, search, query, shell, job, ask-user, delegate, session-status, remind, memory, look.',
  })
})

test.for<[string, JsonObject, string]>([
  ['edit', { path: 'a' }, 'old is missing; new is missing. Expected edit(path, old, new, all?).'],
  ['read', { path: 'a', limit: 'ten' }, 'limit must be a whole number'],
  ['read', { path: 'a', limit: 0 }, 'limit must be at least 1'],
  ['read', { path: '' }, 'path must not be empty'],
  ['read', { path: 'a\0b' }, 'path must not hold a NUL character'],
  ['read', { path: 'a', file_path: 'b' }, 'path is given twice'],
  ['write', { path: 'a', content: null }, 'content is missing'],
  ['write', { path: 'a', content: { a: 1 } }, 'content must be a string'],
  ['write', { path: 'a', content: 'x', prepend: true }, 'there is no argument prepend'],
  ['shell', { command: 'true', timeout_secs: -1 }, 'timeout_secs must be more than 0'],
  ['job', { action: 'kill' }, 'action must be one of list, output, wait, stop'],
  ['ask-user', { question: 'Which?', options: 'a or b' }, 'options must be a list of strings'],
])('%s with %j is invalid and says why', async ([name, args, problem]) => {
  const bench = createBench()
  expect(await bench.run(name, args)).toMatchObject({
    status: 'invalid',
    text: expect.stringContaining(problem),
  })
  expect(bench.events).toEqual([])
})

test('arguments whose meaning is certain are recovered', async () => {
  const bench = createBench()
  await bench.run('Write', { filePath: 'n.txt', contents: 1212, description: 'a number' })
  await bench.run('edit', { file_path: 'n.txt', old_string: 2, new_string: '\n', replace_all: 'True' })
  expect(bench.get('n.txt')).toBe('1\n1\n')
  expect((await bench.run('read', { path: 'n.txt', offset: ' 2', limit: null })).summary).toBe('line 2 of 2')
  expect((await bench.run('search', { pattern: '', path: '', glob: null })).text).toBe('n.txt')
  expect((await bench.run('job', { action: 'LIST' })).text).toBe('There are no jobs.')
  await bench.run('ask_user', { question: 'Port?', options: '[80, "443"]' })
  expect(bench.asks).toEqual([{ kind: 'question', question: 'Port?', options: ['80', '443'] }])
})

test('any call at all gives a well-formed result within the limit', async () => {
  const bench = createBench('plan')
  bench.answer = () => ({ kind: 'refuse' })
  const key = fc.constantFrom(
    'path',
    'offset',
    'old',
    'new',
    'content',
    'glob',
    'action',
    'id',
    'constructor',
  )
  const args = fc.dictionary(key, fc.jsonValue({ maxDepth: 1 }), { maxKeys: 3 })
  const name = fc.constantFrom(...TOOL_SPECS.map((spec) => spec.name), '', '😀'.repeat(200))
  await fc.assert(
    fc.asyncProperty(name, args, fc.nat(300), async (tool, given, maxChars) => {
      const { text } = await bench.run(tool, given as JsonObject, { maxChars })
      expect(text.length).toBeLessThanOrEqual(maxChars)
      expect(text.isWellFormed()).toBe(true)
    }),
    { seed: 1, numRuns: 300 },
  )
})

test('a call of a task that is already stopped does nothing', async () => {
  const bench = createBench()
  const result = await bench.run('write', { path: 'a', content: 'x' }, { signal: AbortSignal.abort() })
  expect(result.status).toBe('cancelled')
  expect(bench.events).toEqual([])
})

test('a question is answered, declined or stopped', async () => {
  const bench = createBench('plan')
  const ask = () => bench.run('ask-user', { question: 'Which soup?' })
  bench.answer = () => ({ kind: 'reply', text: 'Leek' })
  expect(await ask()).toMatchObject({ status: 'ok', text: 'The user answered: Leek' })
  bench.answer = () => ({ kind: 'refuse', reason: 'No terminal.' })
  expect(await ask()).toMatchObject({
    status: 'refused',
    text: 'The user did not answer. Reason: No terminal.',
  })
  bench.answer = () => null
  expect((await ask()).status).toBe('cancelled')
})
