import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterEach, expect, onTestFinished, test, vi } from 'vitest'
import { startChores } from '../../../main/fleet/chores.ts'
import { tidyTitle, titler } from '../../../main/fleet/titler.ts'
import { findFiles } from '../../../main/workspace/find-files.ts'
import { UNDO_MS } from '../../../shared/commands.ts'
import { messagesOf, settled, until } from '../../support/follow.ts'
import { calling, NEVER } from '../../support/scripted-engine.ts'
import { scriptedFleet } from '../../support/scripted-fleet.ts'

afterEach(() => vi.useRealTimers())

const DONE = { text: 'Done.' }
const LONG = 'Please look through the whole shop and find out why the date test fails late at night'
const onDisk = (dataDir: string) =>
  readdirSync(dataDir)
    .map((name) => readFileSync(join(dataDir, name), 'latin1'))
    .join()

test('a deleted tree stops and leaves the rail at once, can be restored, and then is erased from the disk', async () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] })
  const { fleet, engine, store, dataDir, start } = scriptedFleet()
  engine.script({
    'Find xyzzyplugh': [calling('delegate', { task: 'Child xyzzyplugh' }), DONE],
    'Child xyzzyplugh': [{ hold: NEVER }],
    Other: [DONE],
  })
  const root = start('Find xyzzyplugh')
  const other = start('Other')
  await until(fleet, () => root.row.detail === 'waiting for 1 child')
  await settled(fleet, other)
  const removed: string[] = []
  fleet.subscribe((push) => push.type === 'row-removed' && removed.push(push.id))
  await fleet.delete(root.id)
  expect(removed).toEqual(root.tree.map(({ id }) => id))
  expect(fleet.working).toBe(false)
  expect(store.search('xyzzyplugh')).toEqual([])

  fleet.restore(root.id)
  await vi.advanceTimersByTimeAsync(UNDO_MS)
  expect(fleet.rows()).toHaveLength(3)
  expect(onDisk(dataDir)).toContain('xyzzyplugh')

  await fleet.delete(root.id)
  await vi.advanceTimersByTimeAsync(UNDO_MS)
  expect(() => fleet.restore(root.id)).toThrow('undo has lapsed')
  expect(store.sessions().map(({ id }) => id)).toEqual([other.id])
  await store.scrubber.finish()
  expect(onDisk(dataDir)).not.toMatch(/xyz|plugh/)
})

test('a fork outlives its original, and neither a pending delete nor a scratch session outlives the app', async () => {
  const bench = scriptedFleet([DONE, DONE, DONE])
  const original = bench.start('Go')
  bench.fleet.start({ project: bench.project, mode: 'auto', scratch: true, text: 'Secret scratch' })
  await until(bench.fleet, () => !bench.fleet.working)
  const { id } = bench.fleet.fork(original.id)
  await bench.fleet.delete(original.id)
  await bench.restart()
  expect(bench.store.sessions().map((session) => session.id)).toEqual([id])
  expect(onDisk(bench.dataDir)).not.toContain('Secret scratch')
  const fork = bench.fleet.get(id)
  fork.tasks.send('More')
  await settled(bench.fleet, fork)
  expect(bench.engine.requests.at(-1)?.messages.map(({ text }) => text)).toEqual(['Go', 'Done.', 'More'])
})

test('an idle, unmarked session falls asleep after 30 minutes, and a marked one never', async () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'Date'] })
  const { fleet, start } = scriptedFleet([DONE, DONE])
  const [seen, unseen] = [start('Seen'), start('Unseen')]
  await until(fleet, () => !fleet.working)
  seen.show()()
  const marks: string[] = []
  fleet.subscribe((push) => push.type === 'row' && marks.push(`${push.row.title} ${push.row.mark}`))
  await vi.advanceTimersByTimeAsync(30 * 60_000 - 1)
  expect(marks).toEqual([])
  await vi.advanceTimersByTimeAsync(1)
  seen.show()()
  expect(marks).toEqual(['Seen asleep'])
  expect(unseen.row.mark).toBe('unseen')
  expect(vi.getTimerCount()).toBe(0)
})

test('a paused fleet starts no turn and no call, says so, and can still be stopped', async () => {
  const gate = Promise.withResolvers<void>()
  const { fleet, engine, start } = scriptedFleet([{ ...calling('search', {}), hold: gate.promise }, DONE])
  const first = start('First')
  await expect.poll(() => engine.requests).toHaveLength(1)
  fleet.setPaused(true)
  gate.resolve()
  const second = start('Second')
  await until(fleet, () => messagesOf(first, 'assistant').length === 1)
  expect(fleet.rows()).toMatchObject(Array(2).fill({ mark: 'waiting', detail: 'paused' }))
  second.tasks.stop()
  expect(await settled(fleet, second)).toEqual({ outcome: 'cancelled' })
  expect([engine.requests.length, messagesOf(first, 'tool').length]).toEqual([1, 0])
  fleet.setPaused(false)
  expect(await settled(fleet, first)).toEqual({ outcome: 'completed' })
})

test('a title is made only while no task runs, gives way to one, and never replaces a name from the user', async () => {
  const { fleet, engine, start } = scriptedFleet()
  onTestFinished(startChores(fleet, [titler], () => {}))
  const gate = Promise.withResolvers<void>()
  const titles = [{ hold: NEVER }, { text: '"Flaky date test."' }]
  engine.reply = ({ aside, messages }) =>
    aside ? titles.shift() : { ...DONE, hold: messages[0]?.text === 'Slow' ? gate.promise : undefined }
  const asides = () => engine.requests.filter(({ aside }) => aside)
  const [session, renamed, slow] = [start(LONG), start(LONG), start('Slow')]
  renamed.log.record({ type: 'titled', title: 'Mine', by: 'user' })
  await settled(fleet, renamed)
  expect(session.row.title).toBe('Please look through the whole shop and find out why the…')
  expect(asides()).toEqual([])

  gate.resolve()
  await expect.poll(asides).toHaveLength(1)
  slow.tasks.send('Again')
  await until(fleet, () => session.row.title === 'Flaky date test')
  expect(fleet.rows().map(({ title }) => title)).toEqual(['Flaky date test', 'Mine', 'Slow'])
  expect(session.log.state).toMatchObject({
    task: { turns: 1 },
    diamond: true,
    usage: [{ source: 'task' }, { source: 'title', turns: 1 }],
  })
})

test('a session that waits for the user holds up no title', async () => {
  const { fleet, engine, start } = scriptedFleet()
  onTestFinished(startChores(fleet, [titler], () => {}))
  engine.reply = ({ aside, messages }) =>
    aside
      ? { text: 'Date test' }
      : messages[0]?.text === 'Ask'
        ? calling('ask-user', { question: 'Which?' })
        : DONE
  const [asking, session] = [start('Ask'), start(LONG)]
  await until(fleet, () => session.row.title === 'Date test')
  expect(asking.row.mark).toBe('needs-you')
})

test.each([
  ['**Title: "Fix the date"**\nBecause…', 'Fix the date'],
  ['...', null],
  ['Sure, here is a very long sentence that is not a title at all really', null],
])('the reply %j gives the title %j', (reply, title) => expect(tidyTitle(reply)).toBe(title))

test('search finds parts of words in any script, needs every word, and takes any punctuation', async () => {
  const { fleet, store, start } = scriptedFleet([
    { text: 'Use getUTCDate() in the Überprüfung, 日期测试 OK.' },
    DONE,
  ])
  const session = start('Fix the "date" test')
  await settled(fleet, session)
  await settled(fleet, start('Another date'))
  const answer = `${messagesOf(session, 'assistant')[0]?.id}:text`
  for (const query of ['utcdate', 'ÜBERPRÜFUNG', '日期', 'ok use', 'Date()', '"in the"']) {
    expect(
      store.search(query).map(({ key }) => key),
      query,
    ).toEqual([answer])
  }
  expect(store.search('utcd')[0]?.snippet).toEqual([
    'Use get',
    'UTCD',
    'ate() in the Überprüfung, 日期测试 OK.',
  ])
  expect(store.search('date').map(({ role }) => role)).toEqual(['prompt', 'answer', 'prompt'])
  for (const query of ['', '"', 'NEAR(a b) AND *', "'; --", 'date missing', '%', '\0\0\0'])
    expect(
      store.search(query).filter(({ key }) => key === answer),
      query,
    ).toEqual([])
  expect(store.recentPrompts(session.id)).toEqual(['Fix the "date" test', 'Another date'])
  expect(store.recentPrompts(null)).toEqual(['Another date', 'Fix the "date" test'])
})

test('files are offered by the start of their name first, and ignored ones never', async () => {
  const names = [
    'src/update.ts',
    'src/date.ts',
    'dates/index.ts',
    'docs/about-the-engine.md',
    'dist/date.js',
    'README.md',
  ]
  const { project } = scriptedFleet([], {
    ...Object.fromEntries(names.map((name) => [name, ''])),
    '.gitignore': 'dist',
  })
  expect(await findFiles(project, 'Date')).toEqual(
    names.slice(0, 4).with(0, 'src/date.ts').with(1, 'src/update.ts'),
  )
})
