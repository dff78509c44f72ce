import { expect, onTestFinished, test, vi } from 'vitest'
import { findPrompt, freshStart, rewindTo } from '../../../main/fleet/branching.ts'
import { startReminders } from '../../../main/fleet/reminder-timer.ts'
import { cancelReminder, setReminder } from '../../../main/fleet/reminders.ts'
import type { Session } from '../../../main/fleet/session.ts'
import type { LimitsPatch } from '../../../shared/limits.ts'
import type { Schedule } from '../../../shared/schedule.ts'
import { messagesOf, settled } from '../../support/follow.ts'
import { calling, NEVER, type ScriptedReply } from '../../support/scripted-engine.ts'
import { scriptedFleet } from '../../support/scripted-fleet.ts'

const MINUTE = 60_000
const DONE = { text: 'Done.' }
const after = (minutes: number): Schedule => ({ type: 'after', minutes })
const every = (minutes: number): Schedule => ({ type: 'every', minutes })
const prompts = (session: Session) =>
  messagesOf(session, 'user').flatMap(({ source, text }) => (source === 'prompt' ? text : []))
const results = (session: Session) =>
  messagesOf(session, 'tool').map(({ status, text }) => `${status}: ${text}`)
const pass = (minutes: number) => vi.advanceTimersByTimeAsync(minutes * MINUTE + 5)
const setClock = (byMinutes: number) => vi.setSystemTime(Date.now() + byMinutes * MINUTE)

/** A session that has finished its first task, on a Monday at noon. Replies past the script are `DONE`. */
async function begin(replies: ScriptedReply[] = [], limits?: LimitsPatch) {
  vi.useFakeTimers({
    now: new Date(2027, 0, 4, 12),
    toFake: ['setTimeout', 'clearTimeout', 'Date', 'performance'],
  })
  onTestFinished(() => void vi.useRealTimers())
  const bench = scriptedFleet()
  bench.engine.reply = () => replies.shift() ?? DONE
  const start = () => startReminders(bench.fleet, bench.clocks, (text) => expect.unreachable(text))
  let end = start()
  onTestFinished(() => end())
  const session = bench.start('First', 'unrestricted', limits)
  await settled(bench.fleet, session)
  async function restartAfter(minutes: number): Promise<Session> {
    end()
    await bench.crash()
    setClock(minutes)
    end = start()
    await pass(0)
    return bench.fleet.get(session.id)
  }
  return { ...bench, session, replies, restartAfter }
}

test('a reminder starts a task at its time, and the row says when that is', async () => {
  const { session } = await begin()
  setReminder(session, 'user', 'Nightly', { type: 'daily', hour: 3, minute: 0 })
  setReminder(session, 'user', 'Once', after(30))
  expect(session.row.detail).toBe('reminder Mon 12:30')
  await pass(29)
  expect(prompts(session)).toEqual(['First'])
  await pass(1)
  expect(prompts(session)).toEqual(['First', 'Once'])
  expect(session.row.detail).toBe('reminder Tue 03:00')
  await pass(48 * 60)
  expect(prompts(session)).toEqual(['First', 'Once', 'Nightly', 'Nightly'])
  cancelReminder(session, 'user', 1)
  await pass(48 * 60)
  expect(prompts(session)).toHaveLength(4)
  expect(vi.getTimerCount()).toBe(0)
})

test('turns that were missed in a sleep or a restart fire once, and the rhythm is kept', async () => {
  const { fleet, session, restartAfter } = await begin()
  setReminder(session, 'user', 'Again', every(10))
  await pass(0)
  setClock(95)
  fleet.redraw()
  await pass(0)
  expect(prompts(session)).toEqual(['First', 'Again'])
  expect(session.row.detail).toBe('reminder Mon 13:40')
  expect(prompts(await restartAfter(600))).toEqual(['First', 'Again', 'Again'])
  expect(prompts(await restartAfter(0))).toHaveLength(3)
})

test('a clock that is set back makes no wait longer, and one that is set forward is noticed', async () => {
  const { session } = await begin()
  setReminder(session, 'user', 'Back', after(60))
  await pass(20)
  setClock(-300)
  await pass(39)
  expect(prompts(session)).toEqual(['First'])
  await pass(1)
  setReminder(session, 'user', 'Forward', after(600))
  await pass(0)
  setClock(600)
  await pass(15)
  expect(prompts(session)).toEqual(['First', 'Back', 'Forward'])
})

test("a due reminder waits for the running task and the user's prompts, and for the end of a pause", async () => {
  const { fleet, session, replies } = await begin()
  const gate = Promise.withResolvers<void>()
  replies.push({ ...DONE, hold: gate.promise })
  setReminder(session, 'user', 'Again', every(1))
  session.tasks.send('Slow')
  await pass(10)
  session.tasks.send('Queued')
  gate.resolve()
  await pass(0)
  expect(prompts(session)).toEqual(['First', 'Slow', 'Queued', 'Again'])
  fleet.setPaused(true)
  await pass(10)
  expect(prompts(session)).toHaveLength(4)
  fleet.setPaused(false)
  await pass(0)
  expect(prompts(session).slice(4)).toEqual(['Again'])
})

test('a reminder whose task outlasts its interval does not start again when that is stopped', async () => {
  const { session, replies } = await begin()
  replies.push({ hold: NEVER })
  setReminder(session, 'user', 'Again', every(2))
  await pass(7)
  session.tasks.stop()
  await pass(0)
  expect(session.row).toMatchObject({ inTask: false, detail: 'reminder Mon 12:08' })
})

test("a fresh start ends the model's reminders, and deleting ends all", async () => {
  const { fleet, engine, session } = await begin([calling('remind', { text: 'Own', when: 'in 1m' })])
  setReminder(session, 'user', 'Mine', after(1))
  expect(fleet.fork(session.id).log.state.reminders).toEqual([])
  await freshStart(session)
  expect(session.log.state.reminders).toMatchObject([{ id: 2, text: 'Mine' }])
  await fleet.delete(session.id)
  await pass(5)
  expect(engine.requests).toHaveLength(2)
})

test("the user's reminder renews the deadline, and the model's is stopped by it and then waits", async () => {
  const { engine, session } = await begin([calling('remind', { text: 'Own', when: 'every 20m' })], {
    deadline_secs: 600,
  })
  await pass(120)
  expect(session.log.state.task?.outcome).toMatchObject({ outcome: 'stopped', stoppedBy: 'deadline' })
  expect(prompts(session)).toEqual(['First', 'The reminder that you set is due: Own'])
  expect(engine.requests).toHaveLength(2)
  session.markSeen()
  expect(session.row.detail).toBe('reminder on hold')

  cancelReminder(session, 'user', 1)
  setReminder(session, 'user', 'Mine', after(1))
  await pass(1)
  expect(session.log.state.task?.outcome).toEqual({ outcome: 'completed' })
  expect(session.limits.status().time.deadline).toMatchObject({ left_secs: 599 })
})

test("the model's reminders share the turn cap of the user's last prompt", async () => {
  const { engine, session } = await begin([calling('remind', { text: 'Own', when: 'every 5m' })], {
    max_turns: 5,
  })
  await pass(600)
  expect(engine.requests).toHaveLength(5)
  expect(session.row).toMatchObject({ mark: 'failed', detail: expect.stringContaining('used up') })
  session.tasks.resume()
  await pass(600)
  expect(engine.requests).toHaveLength(10)
})

test("the model's reminder keeps the command line's model, and sends it no key of the app's", async () => {
  const { fleet, session, replies } = await begin()
  const settings = { endpoint: 'http://127.0.0.1:1/v1', max_turns: 9 }
  replies.push(calling('remind', { text: 'Own', when: 'in 1m' }), DONE, { hold: NEVER })
  session.tasks.send('Second', { settings, apiKey: 'secret' })
  await settled(fleet, session)
  await pass(1)
  expect(session.tasks.running).toMatchObject({ apiKey: '', prompt: { settings } })
  expect(session.log.state.task?.maxTurns).toBe(7)
})

test('the tool sets, lists and cancels, within its bounds', async () => {
  const { fleet, session, replies } = await begin()
  setReminder(session, 'user', 'Mine', after(90))
  const calls = [
    { text: 'Look', when: 'every 1m' },
    { text: 'Look', when: 'soon' },
    { when: 'in 5m' },
    { text: 'Look', when: 'in 5m', cancel: 1 },
    { cancel: 1 },
    { cancel: 9 },
    { text: 'Look', when: 'every 2h' },
    { text: 'Look', when: 'every 120 minutes' },
    {},
    ...['A', 'B', 'C', 'D', 'E'].map((text) => ({ text, when: '10' })),
    { cancel: 2 },
  ] as Record<string, string | number>[]
  replies.push(...calls.map((args) => calling('remind', args)))
  session.tasks.send('Go')
  await settled(fleet, session)
  const set = (id: number) => expect.stringMatching(`^ok: Reminder ${id} `)
  expect(results(session)).toEqual([
    'error: A reminder repeats at most every 5 minutes.',
    expect.stringContaining('error: when must have the form'),
    'error: text is missing: the task to start then.',
    expect.stringContaining('error: Nothing was done.'),
    'error: The user set reminder 1, and only the user can cancel it.',
    'error: There is no reminder 9.',
    set(2),
    set(2),
    "ok: Reminder 1 (after 1 h 30 min, due Mon 13:30, the user's): Mine\nReminder 2 (every 2 h, due Mon 14:00): Look",
    ...[3, 4, 5, 6].map(set),
    expect.stringContaining('error: You have set 5 reminders'),
    'ok: Reminder 2 is cancelled.',
  ])
})

test('a child, a scratch session and a plan cannot set a reminder', async () => {
  const { fleet, engine, project, start } = scriptedFleet()
  const tries = () => [calling('remind', { text: 'Own', when: 'in 1m' }), DONE]
  engine.script({
    Root: [calling('delegate', { task: 'Child', fork: true }), DONE, DONE],
    Child: tries(),
    Scratch: tries(),
    Plan: tries(),
  })
  const scratch = fleet.start({ project, mode: 'auto', scratch: true, text: 'Scratch' }).session
  const [root, plan] = [start('Root'), start('Plan', 'plan')]
  for (const session of [root, scratch, plan]) await settled(fleet, session)
  for (const session of [...root.children.sessions, scratch, plan])
    expect(results(session).at(-1)).toMatch(/^denied/)
  expect(engine.heard('Scratch')[0]?.frame.tools.map(({ name }) => name)).not.toContain('remind')
  expect(() => setReminder(scratch, 'user', 'Mine', after(1))).toThrow('cannot have reminders')
})

test("neither a compaction by hand nor a rewind takes the agent's reminder off hold", async () => {
  const { session, replies } = await begin()
  replies.push({ hold: NEVER })
  session.tasks.send('Second')
  setReminder(session, 'model', 'Go on', after(1))
  await pass(0)
  session.tasks.stop()
  await pass(2)
  session.tasks.compact()
  await pass(2)
  session.log.record(rewindTo(session, findPrompt(session, null).id))
  setReminder(session, 'user', 'Later', after(60))
  await pass(2)
  expect(prompts(session)).toEqual(['First', 'Second'])
})
