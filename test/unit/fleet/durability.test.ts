import { readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { expect, test } from 'vitest'
import type { ParsedCall } from '../../../main/engine/engine.ts'
import { attendTask } from '../../../main/handover/attend.ts'
import { applyToSession } from '../../../shared/session-fold.ts'
import { EMPTY_SESSION } from '../../../shared/session-state.ts'
import { eventsOf, messagesOf, settled, until } from '../../support/follow.ts'
import { calling, NEVER } from '../../support/scripted-engine.ts'
import { scriptedFleet } from '../../support/scripted-fleet.ts'

test('a prompt is on disk before anyone hears of it', () => {
  const { fleet, dataDir, start } = scriptedFleet([{ hold: NEVER }])
  const reader = new Sqlite(join(dataDir, 'flotilla.db'), { readonly: true })
  const stored: unknown[] = []
  const unsubscribe = fleet.subscribe(() =>
    stored.push(
      reader.prepare("SELECT data ->> 'text' FROM events WHERE type = 'prompt-queued'").pluck().get(),
    ),
  )
  start('Keep me')
  unsubscribe()
  reader.close()
  expect(new Set(stored)).toEqual(new Set(['Keep me']))
})

test('prompts to a busy session run in order, and a cancelled one never runs', async () => {
  const gate = Promise.withResolvers<void>()
  const { fleet, start } = scriptedFleet([{ text: '1', hold: gate.promise }, { text: '2' }, { text: '4' }])
  const session = start('first')
  session.tasks.send('second')
  session.tasks.cancel(session.tasks.send('third'))
  session.tasks.send('fourth')
  gate.resolve()
  await settled(fleet, session)
  expect(messagesOf(session, 'user').map(({ text }) => text)).toEqual(['first', 'second', 'fourth'])
})

test('after a crash in a command, it is reported as possibly run and never run again', async () => {
  const calls: ParsedCall[] = [
    { name: 'shell', arguments: { command: 'echo x >> count; echo started; sleep 999' } },
    { name: 'write', arguments: { path: 'b', content: '' } },
  ]
  const bench = scriptedFleet([{ calls }, { text: 'Resumed.' }, { text: 'Next.' }])
  const before = bench.start('Go')
  before.tasks.send('Queued')
  await until(bench.fleet, () => before.progress?.phase === 'tool' && before.progress.output)
  await bench.crash()
  bench.fleet.startQueued()

  const session = bench.fleet.get(before.id)
  expect(session.row).toMatchObject({
    mark: 'failed',
    detail: 'Flotilla ended unexpectedly during this task.',
  })
  expect(messagesOf(session, 'tool').map(({ status }) => status)).toEqual(['interrupted', 'cancelled'])
  session.tasks.resume()
  await settled(bench.fleet, session)
  expect(
    messagesOf(session, 'user')
      .filter(({ source }) => source === 'prompt')
      .map(({ text }) => text),
  ).toEqual(['Go', 'Continue.', 'Queued'])
  expect(messagesOf(session, 'user').map(({ text }) => text)).toContain(
    'The previous task was interrupted. Flotilla ended unexpectedly during this task. No jobs are running.',
  )
  expect(readFileSync(join(bench.project, 'count'), 'utf8')).toBe('x\n')
})

test('streamed text reaches the log in batches, and survives a crash', async () => {
  const text = Array.from({ length: 500 }, (_, index) => `w${index}`).join(' ')
  const bench = scriptedFleet([{ thought: 'Hm.', text, hold: NEVER }])
  const { id } = bench.start('Go')
  const batches = bench.db.prepare("SELECT count(*) FROM events WHERE type = 'streamed'").pluck()
  await expect.poll(() => batches.get(), { timeout: 10_000 }).toBe(2)
  await bench.crash()
  const session = bench.fleet.get(id)
  expect(messagesOf(session, 'assistant')).toMatchObject([{ thought: 'Hm.', text }])
  expect(eventsOf(session, 'streamed')).toEqual([])
})

test('quitting interrupts a task and closes its ask', async () => {
  const bench = scriptedFleet([calling('shell', { command: 'ls' })])
  const before = bench.start('Go', 'ask')
  await until(bench.fleet, () => before.log.state.ask)
  await bench.restart()
  expect(bench.fleet.get(before.id).log.state).toMatchObject({
    ask: null,
    failure: 'Flotilla was quit during this task.',
  })
})

test('the stored state is the fold of the log, and is folded again when its version differs', async () => {
  const { fleet, db, store, start } = scriptedFleet([calling('search', {}), { text: 'Done.' }])
  const session = start('Go')
  await settled(fleet, session)
  const folded = store.events(session.id).reduce(applyToSession, EMPTY_SESSION)
  expect(store.sessions()).toEqual([{ id: session.id, state: folded }])
  db.exec("UPDATE sessions SET state = '{}', state_version = 0")
  expect(store.sessions()).toEqual([{ id: session.id, state: folded }])
})

test('every call is recorded before it is made, and completed after', async () => {
  const { fleet, db, engine, start } = scriptedFleet()
  const calls = () => db.prepare('SELECT step, input, cached, output, recorded_at FROM calls').all()
  const seen: unknown[] = []
  engine.reply = () => (seen.push(calls().at(-1)) === 1 ? calling('search', {}) : { text: 'Done.' })
  await settled(fleet, start('Go'))
  const time = expect.stringMatching(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$/)
  expect(seen).toMatchObject([0, 1].map((step) => ({ step, input: null, recorded_at: time })))
  expect(calls()).toMatchObject([0, 1].map((step) => ({ step, input: 100, cached: 60, output: 10 })))
})

test('a disk that refuses writes fails the task by name, and the session goes on afterwards', async () => {
  const gate = Promise.withResolvers<void>()
  const { fleet, db, engine, start } = scriptedFleet([
    { text: 'Lost?', hold: gate.promise },
    { text: 'Back.' },
  ])
  const session = start('Go')
  await until(fleet, () => session.log.events().some(({ type }) => type === 'streamed'))
  db.pragma('query_only = ON')
  gate.resolve()
  expect(await settled(fleet, session)).toMatchObject({ outcome: 'failed', error: { kind: 'store' } })
  expect(() => session.tasks.send('Refused')).toThrow('cannot be written')
  db.pragma('query_only = OFF')
  session.tasks.send('Again')
  expect(await settled(fleet, session)).toEqual({ outcome: 'completed' })
  expect(engine.requests[1]?.messages.at(-1)?.text).toBe('Again')
})

test('bad input starts nothing, and a project that has gone fails by name', async () => {
  const { fleet, project, start } = scriptedFleet([{ text: 'Hi.' }])
  expect(() => start('  \n')).toThrow('The prompt is empty.')
  expect(() => fleet.start({ project: join(project, 'nope'), mode: 'auto', text: 'Go' })).toThrow(
    /nope does not exist/,
  )
  expect(fleet.rows()).toEqual([])
  const session = start('Go')
  await settled(fleet, session)
  rmSync(project, { recursive: true })
  session.tasks.send('More')
  expect(await settled(fleet, session)).toMatchObject({
    error: { message: `The project folder ${project} does not exist.` },
  })
})

test('a command whose prompt waits behind a task that the disk ends is told, and the prompt runs later', async () => {
  const gate = Promise.withResolvers<void>()
  const { fleet, db, store, start } = scriptedFleet([
    { text: 'Cut.', hold: gate.promise },
    { text: 'Later.' },
  ])
  const session = start('Go')
  await until(fleet, () => session.log.state.openCall)
  const told = Promise.withResolvers<string>()
  attendTask(
    fleet,
    { session: session.id, text: 'Waiting', settings: {} },
    { alone: false, update: (update) => update.type === 'refused' && told.resolve(update.error.message) },
  )
  db.pragma('query_only = ON')
  gate.resolve()
  expect(await told.promise).toMatch(/cannot be written.* The prompt stays queued/)
  db.pragma('query_only = OFF')
  store.health.retry()
  expect(await settled(fleet, session)).toEqual({ outcome: 'completed' })
})
