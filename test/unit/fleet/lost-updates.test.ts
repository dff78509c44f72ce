import { readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { editPrompt } from '../../../main/fleet/branching.ts'
import type { Session } from '../../../main/fleet/session.ts'
import type { ToolMessage } from '../../../shared/messages.ts'
import { messagesOf, settled, until } from '../../support/follow.ts'
import { calling, type ScriptedReply } from '../../support/scripted-engine.ts'
import { scriptedFleet } from '../../support/scripted-fleet.ts'
import { LAST, undo } from '../history/bench.ts'
import { numberedLines } from '../tools/bench.ts'

const MENU = 'soup: onion\nmain: fish\n'
const THEIRS = 'soup: onion\nmain: pie\n'
const DONE = { text: 'Done.' }
const WRITE = calling('write', { path: 'menu', content: 'soup: leek\nmain: fish\n' })
const EDIT = calling('edit', { path: './menu', old: 'onion', new: 'leek' })

/** A session that has read a file. */
async function reader(name = 'menu', text = MENU) {
  const replies = [calling('read', { path: name }), DONE]
  const bench = scriptedFleet(replies, { [name]: text })
  const session = bench.start('Read it')
  await settled(bench.fleet, session)
  const path = join(bench.project, name)
  return {
    bench,
    session,
    replies,
    path,
    put: (content: string) => writeFileSync(path, content),
    get: () => readFileSync(path, 'utf8'),
    /** Runs a task of these calls, and gives their results. */
    async run(on: Session, ...calls: ScriptedReply[]): Promise<ToolMessage[]> {
      replies.push(...calls, DONE)
      on.tasks.send('Go on')
      await settled(bench.fleet, on)
      return messagesOf(on, 'tool').slice(-calls.length)
    },
  }
}

test.for([WRITE, EDIT])(
  '%j is refused with what changed, and then counts as having seen it',
  async (change) => {
    const { session, put, get, run } = await reader()
    put(THEIRS)
    const [refusal] = await run(session, change)
    expect(refusal).toMatchObject({
      status: 'error',
      text: expect.stringMatching(/^menu changed after you read it.*\n-main: fish\n\+main: pie\n/s),
    })
    expect(get()).toBe(THEIRS)
    expect(await run(session, EDIT)).toMatchObject([{ status: 'ok' }])
    expect(get()).toBe('soup: leek\nmain: pie\n')
  },
)

test("the session's own writes, a change that is taken back and a second read never trip it", async () => {
  const { session, put, run } = await reader()
  put(MENU)
  const own = await run(session, EDIT, calling('write', { path: 'menu', content: MENU }), EDIT)
  put(THEIRS)
  const reread = await run(session, calling('read', { path: 'menu' }), EDIT)
  expect([...own, ...reread].map(({ status }) => status)).toEqual(['ok', 'ok', 'ok', 'ok', 'ok'])
})

test('it holds across a restart', async () => {
  const { bench, session, put, run } = await reader()
  await bench.crash()
  put(THEIRS)
  expect((await run(bench.fleet.get(session.id), WRITE))[0]?.text).toContain('+main: pie')
})

test('a fork knows a file as it was where the fork begins, also once its source is erased', async () => {
  const { bench, session, run } = await reader()
  const early = messagesOf(session, 'assistant').at(-1)?.id
  await run(session, EDIT)
  const forks = [bench.fleet.fork(session.id, early), bench.fleet.fork(session.id)].map(({ id }) => id)
  await bench.fleet.delete(session.id)
  await bench.restart()
  const [before, after] = forks.map((id) => bench.fleet.get(id)) as [Session, Session]
  expect((await run(before, WRITE))[0]?.text).toContain('-soup: onion\n+soup: leek')
  expect(await run(after, WRITE)).toMatchObject([{ status: 'ok' }])
})

test('a retry forgets what the first try read, but not what it wrote', async () => {
  const { bench, session, replies, put, run } = await reader()
  async function retry(): Promise<string | undefined> {
    replies.push(calling('write', { path: 'menu', content: 'other' }), DONE)
    await editPrompt(session, null, null)
    await settled(bench.fleet, session)
    return messagesOf(session, 'tool').at(-1)?.status
  }
  await run(session, EDIT)
  expect(await retry()).toBe('ok')
  put(THEIRS)
  await run(session, calling('read', { path: 'menu' }))
  expect(await retry()).toBe('error')
})

test('an undone rewind knows again what it had read, and not what was read since', async () => {
  const { session, put, get, run } = await reader()
  const { undoId } = await undo(session, LAST)
  put(THEIRS)
  await run(session, calling('read', { path: 'menu' }))
  await undo(session, { kind: 'undo', undoId })
  expect((await run(session, WRITE))[0]?.text).toContain('+main: pie')
  expect(get()).toBe(THEIRS)
})

test('a change while the approval is open is refused with what changed', async () => {
  const { bench, session, put, get, run } = await reader()
  session.setMode('ask')
  const results = run(session, EDIT)
  await until(bench.fleet, () => session.log.state.ask !== null)
  put(THEIRS)
  session.asks.answer(session.log.state.ask?.id ?? '', { kind: 'allow' })
  expect((await results)[0]?.text).toContain('+main: pie')
  expect(get()).toBe(THEIRS)
})

test('of two sessions that read a file and write it at once, one is refused', async () => {
  const { bench, session } = await reader()
  const sessions = [session, bench.fleet.fork(session.id)]
  bench.engine.script({
    One: [WRITE, DONE],
    Two: [calling('write', { path: 'menu', content: THEIRS }), DONE],
  })
  for (const [index, { tasks }] of sessions.entries()) tasks.send(index === 0 ? 'One' : 'Two')
  await Promise.all(sessions.map((each) => settled(bench.fleet, each)))
  expect(sessions.map((each) => messagesOf(each, 'tool').at(-1)?.status).sort()).toEqual(['error', 'ok'])
})

test('a file that was deleted is created anew only by a second write', async () => {
  const { session, path, run } = await reader()
  rmSync(path)
  expect(await run(session, WRITE, WRITE)).toMatchObject([
    { text: expect.stringContaining('deleted or moved') },
    { status: 'ok' },
  ])
})

test('a long change is clipped, and says so', async () => {
  const { session, put, run } = await reader()
  put(numberedLines(5000))
  const text = (await run(session, WRITE))[0]?.text ?? ''
  expect(text).toContain('characters of the change are left out')
  expect(text.length).toBeLessThan(3300)
})

test("a secret's change is neither stored nor shown, so it must be read again", async () => {
  const { bench, session, put, run } = await reader('.env', 'KEY=1\n')
  put('KEY=2\n')
  const write = calling('write', { path: '.env', content: 'x' })
  const refusal = {
    text: '.env changed after you read it, so nothing was written. It can be changed once you have read it again.',
  }
  expect(await run(session, write, write)).toMatchObject([refusal, refusal])
  expect(bench.db.prepare('SELECT * FROM seen_texts').all()).toEqual([])
})

test('erasing a session erases the texts that it saw', async () => {
  const { bench, session } = await reader()
  await bench.fleet.delete(session.id)
  await bench.restart()
  expect(bench.db.prepare('SELECT hash FROM seen_texts UNION SELECT hash FROM sightings').all()).toEqual([])
})
