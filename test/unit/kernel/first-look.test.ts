import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { eventsOf, messagesOf, settled } from '../../support/follow.ts'
import { calling, type ScriptedReply } from '../../support/scripted-engine.ts'
import { scriptedFleet } from '../../support/scripted-fleet.ts'
import { createBench } from '../tools/bench.ts'

const DONE = { text: 'Done.' }
const LIMITS = { maxChars: 10_000, maxTokens: 2000, signal: new AbortController().signal }

function untrained(replies: ScriptedReply[], files: Record<string, string>) {
  const bench = scriptedFleet(replies, files)
  bench.engine.untrained = true
  return { ...bench, get: (path: string) => readFileSync(join(bench.project, path), 'utf8') }
}

test('an untrained model is shown the files, and those that its first prompt names, once', async () => {
  const app = untrained([DONE, DONE], { 'src/a.py': 'one\n', 'b.py': 'two\n' })
  const session = app.start('Explain `a.py`.')
  await settled(app.fleet, session)
  session.tasks.send('And b.py?')
  await settled(app.fleet, session)
  expect(messagesOf(session, 'user').map(({ text }) => text)).toEqual([
    'Explain `a.py`.',
    'Files: b.py, src/a.py\nsrc/a.py holds:\n```\none\n```',
    'And b.py?',
  ])
})

test('a model that is trained in tools gets no first look, and may overwrite', async () => {
  const app = scriptedFleet([calling('write', { path: 'a.py', content: 'new' }), DONE], { 'a.py': 'one\n' })
  const session = app.start('Replace a.py.')
  await settled(app.fleet, session)
  expect(messagesOf(session, 'user')).toHaveLength(1)
  expect(messagesOf(session, 'tool')).toMatchObject([{ status: 'ok' }])
})

test('a first look shows no secret, long, outside or ruled-out file, and asks nothing', async () => {
  const bench = createBench('unrestricted')
  for (const name of ['.env', '../outside.txt', 'denied.txt', 'asked.txt', 'fine.txt'])
    bench.put(name, 'text')
  bench.put('long.txt', 'word '.repeat(1000))
  bench.mode = 'auto'
  bench.rules = [
    { id: 'no', tool: ['read'], path: 'denied.txt', verdict: 'deny' },
    { id: 'ask', tool: ['read'], path: 'asked.txt', verdict: 'ask' },
  ]
  const prompt = 'See .env, ../outside.txt, long.txt, denied.txt, asked.txt, missing.txt and fine.txt.'
  const { shown } = await bench.toolbox.firstLook(prompt, LIMITS)
  expect(shown.map(({ path }) => path)).toEqual(['fine.txt'])
  expect(bench.asks).toEqual([])
  bench.mode = 'unrestricted'
  expect((await bench.toolbox.firstLook('See .env and ../outside.txt', LIMITS)).shown).toEqual([])
})

test('instructions and skills are not listed among the files', async () => {
  const bench = createBench()
  for (const name of ['AGENTS.md', '.agents/skills/a/SKILL.md', 'a.py']) bench.put(name, '')
  expect((await bench.toolbox.firstLook('Hello', LIMITS)).names).toEqual(['a.py'])
})

test('a large project is shown by its top folder, and an empty one not at all', async () => {
  const bench = createBench()
  expect((await bench.toolbox.firstLook('Hello', LIMITS)).names).toEqual([])
  for (let index = 0; index < 900; index++) bench.put(`docs/a-rather-long-name-${index}.md`, '')
  for (const name of ['lib/a.ts', 'main.ts']) bench.put(name, '')
  for (let index = 0; index < 900; index++) bench.put(`test/a-rather-long-name-${index}.ts`, '')
  expect(await bench.toolbox.firstLook('Hello', LIMITS)).toMatchObject({
    names: ['docs/', 'lib/', 'main.ts', 'test/'],
    whole: false,
  })
})

test('an untrained model is shown a file that it would overwrite unseen, and may then write it', async () => {
  const write = (path: string) => calling('write', { path, content: 'new\n' })
  const files = { 'a.py': 'one\n', 'b.py': 'two\n', 'long.py': 'pass\n'.repeat(1000) }
  const app = untrained([write('a.py'), write('b.py'), write('b.py'), write('long.py'), DONE], files)
  const session = app.start('Mend a.py.')
  await settled(app.fleet, session)
  expect(messagesOf(session, 'tool').map(({ text }) => text)).toEqual([
    'Wrote a.py (1 line).',
    'Nothing was written, because you had not read b.py. It holds:\n```\ntwo\n```',
    'Wrote b.py (1 line).',
    'Nothing was written, because you had not read long.py. Read it first.',
  ])
  expect(app.get('long.py')).toBe(files['long.py'])
})

test('an untrained model may rename a function by a write, but not drop one', async () => {
  const write = (...names: string[]) =>
    calling('write', { path: 'a.py', content: names.map((name) => `def ${name}(): pass\n`).join('') })
  const app = untrained([write('one', 'three'), write('one'), DONE], {
    'a.py': 'def one(): pass\ndef two(): pass\n',
  })
  const session = app.start('Mend a.py.')
  await settled(app.fleet, session)
  expect(messagesOf(session, 'tool').map(({ text }) => text)).toEqual([
    'Wrote a.py (2 lines).',
    expect.stringMatching(/^Nothing was written.* leaves out three\. Use edit /),
  ])
})

test('a change made after the first look is not lost', async () => {
  const app = untrained([], { 'a.py': 'one\n', 'b.py': 'two\n' })
  const replies = [calling('write', { path: 'b.py', content: 'new\n' }), DONE]
  app.engine.reply = () => {
    writeFileSync(join(app.project, 'b.py'), 'mine\n')
    return replies.shift()
  }
  const session = app.start('Mend a.py and b.py.')
  await settled(app.fleet, session)
  expect(messagesOf(session, 'tool')).toMatchObject([{ summary: 'changed since it was read' }])
  expect(eventsOf(session, 'ask-opened')).toEqual([])
})

test('a first look also shows a file that a word stands for, and one that a named file imports', async () => {
  const bench = createBench()
  bench.put('test_cart.py', 'from cart import total\nprint("other")\n')
  for (const name of ['cart.py', 'other.py', 'package.json', 'a/main.py', 'b/main.py']) bench.put(name, 'x')
  const { shown } = await bench.toolbox.firstLook('The main package fails in test_cart.py', LIMITS)
  expect(shown.map(({ path }) => path)).toEqual(['test_cart.py', 'package.json', 'cart.py'])
})

test('an untrained model that claims a change which it has not made is told so, once', async () => {
  const claim = { text: 'I fixed a.py.' }
  const app = untrained([calling('read', { path: 'a.py' }), claim, claim], { 'a.py': 'one\n' })
  const session = app.start('Mend it.')
  expect(await settled(app.fleet, session)).toEqual({ outcome: 'completed' })
  expect(messagesOf(session, 'user').filter(({ about }) => about === 'claim')).toHaveLength(1)

  const honest = untrained([calling('write', { path: 'b.py', content: 'x' }), claim], {})
  const other = honest.start('Mend it.')
  expect(await settled(honest.fleet, other)).toEqual({ outcome: 'completed' })
  expect(messagesOf(other, 'user')).toHaveLength(1)
})

test('an untrained model keeps the last line end of a file, and gets no context line before its first reply', async () => {
  const app = untrained([calling('write', { path: 'a.py', content: 'two' }), DONE], { 'a.py': 'one\n' })
  app.engine.window = 2048
  await settled(app.fleet, app.start(`Mend a.py. ${'Please. '.repeat(200)}`))
  expect(app.engine.requests[0]?.messages.at(-1)).toMatchObject({ about: 'look' })
  expect(app.get('a.py')).toBe('two\n')
})
