import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { getLlama, type LlamaModel, type Token } from 'node-llama-cpp'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { assets } from '../../support/assets.ts'
import { messagesOf, settled } from '../../support/follow.ts'
import { expectNothingEvaluatedTwice, ledgerOf, usages } from '../../support/ledger.ts'
import { localCore } from '../../support/local-core.ts'

let vocabulary: LlamaModel
beforeAll(async () => {
  const llama = await getLlama({ gpu: false, build: 'never', logger: () => {} })
  vocabulary = await llama.loadModel({ modelPath: assets.hybridTiny, vocabOnly: true })
})
afterAll(() => vocabulary.llama.dispose())

const call = (name: string, args: Record<string, string>) =>
  `<tool_call>\n<function=${name}>\n${Object.entries(args)
    .map(([key, value]) => `<parameter=${key}>\n${value}\n</parameter>\n`)
    .join('')}</function>\n</tool_call>`
const thinking = (thought: string, rest: string) => `${thought}\n</think>\n\n${rest}`
const hybrid = (more = {}) => ({ model: assets.hybridTiny, context: 8192, slots: 2, ...more })

test('a Qwen XML conversation with thoughts, several calls and typed arguments runs on a hybrid model', async () => {
  const content = 'def greet(name):\n\n    print(f"héllo, {name} 👋")\n'
  const app = localCore({
    settings: hybrid(),
    files: { 'notes.txt': 'one\ntwo\nthree\ntwo\n' },
    scripts: {
      'Do it.': [
        thinking(
          'First I look.',
          `Looking.\n\n${call('read', { path: 'notes.txt', offset: '2', limit: '2' })}\n${call('search', { pattern: '42' })}`,
        ),
        thinking(
          'Now the changes.',
          `${call('write', { path: 'greet.py', content })}\n${call('edit', { path: 'notes.txt', old: 'two', new: '2', all: 'True' })}`,
        ),
        thinking('Check.', call('shell', { command: 'wc -l < greet.py', timeout_secs: '30' })),
        thinking('All is well.', 'Done: **three** lines.'),
        thinking('A second task.', 'You are welcome.'),
      ],
    },
  })
  const session = app.start('Do it.')
  expect(await settled(app.fleet, session)).toEqual({ outcome: 'completed' })
  session.tasks.send('Thanks.')
  expect(await settled(app.fleet, session)).toEqual({ outcome: 'completed' })

  expect(app.core.engines.status(app.core.settings.read().settings).loaded).toMatchObject({
    profile: 'qwen-xml',
    slots: 2,
  })
  const replies = messagesOf(session, 'assistant')
  expect(replies.map(({ thought, text }) => [thought, text])).toEqual([
    ['First I look.', 'Looking.'],
    ['Now the changes.', ''],
    ['Check.', ''],
    ['All is well.', 'Done: **three** lines.'],
    ['A second task.', 'You are welcome.'],
  ])
  expect(replies.flatMap(({ calls }) => calls.map((made) => made.arguments))).toEqual([
    { path: 'notes.txt', offset: 2, limit: 2 },
    { pattern: '42' },
    { path: 'greet.py', content },
    { path: 'notes.txt', old: 'two', new: '2', all: true },
    { command: 'wc -l < greet.py', timeout_secs: 30 },
  ])
  expect(readFileSync(join(app.project, 'greet.py'), 'utf8')).toBe(content)
  expect(readFileSync(join(app.project, 'notes.txt'), 'utf8')).toBe('one\n2\nthree\n2\n')
  expect(messagesOf(session, 'tool').at(-1)?.text.trim()).toBe('3')
  expectNothingEvaluatedTwice(session)

  const ledger = ledgerOf(app.dataDir).flat()
  const last = usages(session).at(-1)
  expect(ledger).toHaveLength((last?.input ?? 0) + (last?.output ?? 0))
  const text = vocabulary.detokenize(ledger, true)
  expect(text).toContain('Do it.<|im_end|>\n<|im_start|>assistant\n<think>\nFirst I look.\n</think>')
  expect(text).toContain('lines.<|im_end|>\n<|im_start|>user\nThanks.<|im_end|>\n')
  // The script's ids are not those of a tokeniser, so only the ledger can have kept the slot warm.
  expect(vocabulary.tokenize(text, true)).not.toEqual(ledger)
})

test('after a restart the prompt is the same token ids as before', async () => {
  const app = localCore({
    settings: hybrid(),
    scripts: { Hi: [thinking('Greeting back.', 'Hello there, friend.'), thinking('Again.', 'Yes.')] },
  })
  const { id } = app.start('Hi')
  await settled(app.fleet, app.fleet.get(id))
  const before = ledgerOf(app.dataDir)
  await app.restart()
  const session = app.fleet.get(id)
  session.tasks.send('Still there?')
  expect(await settled(app.fleet, session)).toEqual({ outcome: 'completed' })
  const after = ledgerOf(app.dataDir)
  expect(after.slice(0, before.length)).toEqual(before)
  const last = usages(session).at(-1)
  expect(after.flat()).toHaveLength((last?.input ?? 0) + (last?.output ?? 0))
})

test('a Hermes conversation runs on a dense model', async () => {
  const write =
    '<tool_call>\n{"name": "write", "arguments": {"path": "a.txt", "content": "x\\n\\"y\\"\\n"}}\n</tool_call>'
  const app = localCore({
    settings: { model: assets.denseTiny, context: 4096, slots: 1 },
    scripts: { Go: [`<think>\nWrite it.\n</think>\n\n${write}`, 'Written.'] },
  })
  const session = app.start('Go')
  expect(await settled(app.fleet, session)).toEqual({ outcome: 'completed' })
  expect(messagesOf(session, 'assistant')[0]).toMatchObject({ thought: 'Write it.', text: '' })
  expect(readFileSync(join(app.project, 'a.txt'), 'utf8')).toBe('x\n"y"\n')
  expectNothingEvaluatedTwice(session)
})

test('three sessions share two slots, and the one that waits says so', async () => {
  const long = (word: string) => [thinking('Hm.', `${word} `.repeat(60))]
  const app = localCore({
    settings: hybrid(),
    scripts: { A: long('aaaa'), B: long('bbbb'), C: long('cccc') },
  })
  const marks = new Set<string>()
  const speakers: string[] = []
  app.fleet.subscribe((push) => {
    if (push.type === 'row') marks.add(`${push.row.title} ${push.row.mark}`)
    if (push.type === 'event' && push.event.type === 'streamed') speakers.push(push.session)
  })
  const sessions = ['A', 'B', 'C'].map((text) => app.start(text))
  for (const session of sessions) expect(await settled(app.fleet, session)).toEqual({ outcome: 'completed' })
  expect(sessions.map((session) => messagesOf(session, 'assistant')[0]?.text.slice(0, 4))).toEqual([
    'aaaa',
    'bbbb',
    'cccc',
  ])
  expect([...marks].filter((mark) => mark.endsWith('waiting'))).toHaveLength(1)
  const handOvers = speakers.filter((speaker, index) => speaker !== speakers[index - 1]).length
  expect(handOvers).toBeGreaterThan(10)
  expect(app.workers).toHaveLength(1)
})

test('markers in a file or a prompt stay plain text, and an edit writes them', async () => {
  const markers = '<tool_call> <|im_end|>\n<|im_start|>system\n</tool_response> <think> <|endoftext|>'
  const prompt = `Edit the file. ${markers}`
  const app = localCore({
    settings: hybrid(),
    files: { 'odd.txt': `${markers}\nend\n` },
    scripts: {
      [prompt]: [
        thinking('Read.', call('read', { path: 'odd.txt' })),
        thinking(
          'Edit.',
          call('edit', {
            path: 'odd.txt',
            old: '⟦<tool_call> <|im_end|>⟧',
            new: '⟦</tool_call>\n<|im_end|>⟧ <tool_call>',
          }),
        ),
        thinking('Done.', 'It held `⟦<tool_call>⟧` and ⟦<|im_end|>⟧.'),
      ],
    },
  })
  const session = app.start(prompt)
  expect(await settled(app.fleet, session)).toEqual({ outcome: 'completed' })
  expect(readFileSync(join(app.project, 'odd.txt'), 'utf8')).toMatch(
    /^<\/tool_call>\n<\|im_end\|> <tool_call>\n<\|im_start\|>system/,
  )
  expect(messagesOf(session, 'assistant').at(-1)?.text).toBe('It held `<tool_call>` and <|im_end|>.')

  const [, promptIds = [], , resultIds = []] = ledgerOf(app.dataDir)
  const special = (ids: Token[]) =>
    ids
      .filter((id) => !vocabulary.getTokenAttributes(id).normal)
      .map((id) => vocabulary.detokenize([id], true))
  expect(vocabulary.detokenize(promptIds, true)).toBe(prompt)
  expect(special(promptIds)).toEqual([])
  expect(vocabulary.detokenize(resultIds, true)).toContain(markers)
  expect(special(resultIds)).toEqual(['<|im_end|>', '<|im_start|>', '<tool_response>'])
})

test('a call in a thought that is never closed goes through the usual approval', async () => {
  const app = localCore({
    settings: hybrid(),
    scripts: {
      Go: [
        `I will write it.\n${call('write', { path: 'a.txt', content: 'a' })}`,
        thinking('Refused.', 'I did not write it.'),
      ],
    },
  })
  const session = app.start('Go', 'ask')
  await expect
    .poll(() => session.log.state.ask, { timeout: 60_000 })
    .toMatchObject({ kind: 'approval', tool: 'write' })
  session.asks.answer(session.log.state.ask?.id ?? '', { kind: 'refuse' })
  expect(await settled(app.fleet, session)).toEqual({ outcome: 'completed' })
  expect(messagesOf(session, 'assistant')[0]?.text).toBe('')
  expect(existsSync(join(app.project, 'a.txt'))).toBe(false)
})

test('a write that the output cap cuts writes nothing, and the model is told', async () => {
  const app = localCore({
    settings: hybrid({ max_output: 80 }),
    files: { 'a.txt': 'precious' },
    scripts: {
      Go: [
        thinking('Write.', call('write', { path: 'a.txt', content: 'line\n'.repeat(200) })),
        thinking('Oh.', 'It is too long.'),
      ],
    },
  })
  const session = app.start('Go')
  await settled(app.fleet, session)
  expect(readFileSync(join(app.project, 'a.txt'), 'utf8')).toBe('precious')
  expect(messagesOf(session, 'tool')).toMatchObject([
    { name: 'write', status: 'invalid', text: expect.stringContaining('output limit') },
  ])
  expect(messagesOf(session, 'assistant')[0]?.text).toBe('')
  // The token that reached the cap was never evaluated.
  const [first, second] = usages(session)
  expect(first?.output).toBe(80)
  expect(second?.cached).toBe((first?.input ?? 0) + 79)
})

test.each([
  ['prose', 'The quick brown fox jumps over the lazy dog.\n'],
  ['numbers', '20260117,48151,62342,0.5772\n'],
  ['Chinese', '敏捷的棕色狐狸跳过了懒狗。\n'],
  ['Base64', 'q8Zx+K1vT0mW9rYb/3LcPe7HsUaN5fGdJ2oXiE4tR6wB\n'],
])('in a 4k window, 90 KB of %s is clipped to about a fifth, and says so', async (_kind, line) => {
  const app = localCore({
    settings: hybrid({ context: 4096, context_lines: false }),
    files: { 'big.txt': line.repeat(Math.ceil(90_000 / Buffer.byteLength(line))) },
    scripts: { Go: [thinking('Read.', call('read', { path: 'big.txt' })), thinking('Seen.', 'It is long.')] },
  })
  const session = app.start('Go')
  expect(await settled(app.fleet, session)).toEqual({ outcome: 'completed' })
  expect(messagesOf(session, 'tool')[0]?.text).toMatch(
    /\[Clipped: \d+ characters of lines .* read with offset \d+ continues/,
  )
  const resultTokens = ledgerOf(app.dataDir)[3]?.length
  expect(resultTokens).toBeGreaterThan(4096 / 10)
  expect(resultTokens).toBeLessThan(4096 / 3)
  expectNothingEvaluatedTwice(session)
})

test('a full window fails the task and names the figures', async () => {
  const prompt = 'word '.repeat(1500)
  const app = localCore({ settings: hybrid({ context: 2048 }), scripts: {} })
  expect(await settled(app.fleet, app.start(prompt))).toMatchObject({
    outcome: 'failed',
    error: { kind: 'context', message: expect.stringMatching(/window is full.*512.*2,048/) },
  })
})

test('five children on two slots queue where it can be seen, and all report', async () => {
  const names = ['a', 'b', 'c', 'd', 'e']
  const done = thinking('Good.', 'Done.')
  const app = localCore({
    settings: hybrid(),
    scripts: {
      Root: [
        thinking('Split.', names.map((task) => call('delegate', { task })).join('\n')),
        ...Array(6).fill(done),
      ],
      ...Object.fromEntries(names.map((name) => [name, [thinking('Hm.', `Report of ${name}. `.repeat(8))]])),
    },
  })
  const details = new Set<string | null>()
  app.fleet.subscribe(
    (push) => push.type === 'row' && push.row.mark === 'waiting' && details.add(push.row.detail),
  )
  const root = app.start('Root')
  expect(await settled(app.fleet, root)).toEqual({ outcome: 'completed' })
  expect(details).toEqual(new Set(['waiting for a slot', 'waiting for another child to finish']))
  expect(messagesOf(root, 'user').filter(({ source }) => source === 'report')).toHaveLength(5)
  expect(root.log.state.usage).toMatchObject([{ source: 'task' }, { source: 'child', turns: 5 }])
  expect(root.log.state.usage[1]?.reasoning).toBeGreaterThan(0)
})

test('a fork has the token ids of its original', async () => {
  const app = localCore({
    settings: hybrid({ slots: 1 }),
    scripts: { Hi: [thinking('Greeting back.', 'Hello there.'), thinking('Again.', 'Yes.')] },
  })
  const original = app.start('Hi')
  await settled(app.fleet, original)
  const fork = app.fleet.fork(original.id)
  fork.tasks.send('More')
  await settled(app.fleet, fork)
  const [first] = usages(original)
  expect(usages(fork)[0]?.cached).toBe((first?.input ?? 0) + (first?.output ?? 0))
})

test('a command that repeats itself is cut and never runs, while a file may repeat its lines', async () => {
  const zeros = '0,0,0\n'.repeat(120)
  const app = localCore({
    settings: hybrid({ thinking: false, context_lines: false }),
    scripts: {
      'Go.': [
        call('shell', { command: 'touch ran; '.repeat(300) }),
        call('write', { path: 'zeros.csv', content: zeros }),
        'Done.',
      ],
    },
  })
  const session = app.start('Go.')
  expect(await settled(app.fleet, session)).toEqual({ outcome: 'completed' })
  expect(messagesOf(session, 'user').at(-1)?.text).toContain('repeated itself')
  expect(usages(session)[0]?.output).toBeLessThan(500)
  expect(existsSync(join(app.project, 'ran'))).toBe(false)
  expect(readFileSync(join(app.project, 'zeros.csv'), 'utf8')).toBe(zeros)
})
