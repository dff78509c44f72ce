import { afterEach, expect, test, vi } from 'vitest'
import { noticeDue } from '../../../main/limits/deadline.ts'
import { messagesOf, settled, until } from '../../support/follow.ts'
import { calling, NEVER } from '../../support/scripted-engine.ts'
import { scriptedFleet } from '../../support/scripted-fleet.ts'

const START = Date.parse('2027-01-04T14:00:00Z')
const DONE = { text: 'Done.' }
const STOPPED = { outcome: 'stopped', stoppedBy: 'deadline', reason: 'The task reached its deadline.' }

afterEach(() => vi.useRealTimers())

/** Timers and both clocks move only when the test moves them. */
function frozen(...args: Parameters<typeof scriptedFleet>) {
  vi.useFakeTimers({ now: START, toFake: ['setTimeout', 'clearTimeout', 'Date', 'performance'] })
  return scriptedFleet(...args)
}

test('a deadline ends an open ask at its instant', async () => {
  const { fleet, start } = frozen([calling('ask-user', { question: 'Which?' })])
  const session = start('Go', 'auto', { deadline_secs: 90 })
  await until(fleet, () => session.log.state.ask)
  await vi.advanceTimersByTimeAsync(89_999)
  expect(session.row.mark).toBe('needs-you')
  await vi.advanceTimersByTimeAsync(1)
  expect(await settled(fleet, session)).toEqual(STOPPED)
  expect(session.row).toMatchObject({ mark: 'failed', detail: STOPPED.reason })
})

test.for([
  ['the machine has slept through it', 3_600_000, 1_000],
  ['the clock has been set back', -3_600_000, 60_000],
] as const)('a deadline holds when %s', async ([, jump, wait]) => {
  const { fleet, engine, clocks, start } = frozen([{ hold: NEVER }])
  const session = start('Go', 'auto', { deadline_secs: 60 })
  await vi.waitUntil(() => engine.requests.length === 1, { interval: 1 })
  clocks.now = () => Date.now() + jump
  await vi.advanceTimersByTimeAsync(wait)
  expect(await settled(fleet, session)).toEqual(STOPPED)
})

test.for([
  [false, 60],
  [true, 'none'],
] as const)(
  'a deadline that passed while the app was closed is renewed in one step (lift: %s)',
  async ([lift, left]) => {
    const bench = frozen([DONE, DONE])
    const { id } = bench.start('Go', 'auto', { deadline_secs: 60 })
    await settled(bench.fleet, bench.fleet.get(id))
    vi.setSystemTime(START + 61_000)
    await bench.restart()
    const session = bench.fleet.get(id)
    session.tasks.send('More')
    expect(await settled(bench.fleet, session)).toEqual(STOPPED)
    expect(bench.engine.requests).toHaveLength(1)
    session.limits.renewDeadline(lift)
    expect(await settled(bench.fleet, session)).toEqual({ outcome: 'completed' })
    const { deadline } = session.limits.status().time
    expect(deadline === 'none' ? deadline : deadline.left_secs).toBe(left)
  },
)

test('the model is told once, with the instant and the seconds left', async () => {
  const bench = frozen()
  const replies = [1, 2, 3].map((offset) => calling('session-status', { description: `${offset}` }))
  const times = [539_000, 541_500, 550_000]
  bench.engine.reply = () => {
    vi.setSystemTime(START + (times.shift() ?? 551_000))
    return replies.shift() ?? DONE
  }
  const { id } = bench.start('Go', 'auto', { deadline_secs: 600 })
  await settled(bench.fleet, bench.fleet.get(id))
  await bench.restart()
  const session = bench.fleet.get(id)
  session.tasks.send('More')
  await settled(bench.fleet, session)
  expect(messagesOf(session, 'user').map(({ text }) => text)).toEqual([
    'Go',
    'This task is stopped at its deadline, 2027-01-04T14:10:00Z. Seconds left: 58.',
    'More',
  ])
})

test.for<[number, number, number]>([
  [600, 300, 60],
  [5, 300, 1],
  [36_000, 300, 300],
  [36_000, 20, 20],
])('with a length of %i s and a setting of %i, the notice is due at %i s', ([length, setting, due]) => {
  const at = (leftMs: number, secs = setting) =>
    noticeDue({ at: 0, inherited: false, lengthMs: length * 1000, leftMs }, secs)
  expect([at(due * 1000 + 1), at(due * 1000), at(1, 0)]).toEqual([false, true, false])
})

test("a child has the earlier of its own deadline and its parent's, and a tie is inherited", async () => {
  const { fleet, engine, start } = frozen()
  const calls = [30, 60, 90].map((secs) => ({
    name: 'delegate',
    arguments: { task: `T${secs}`, deadline_secs: secs },
  }))
  engine.reply = ({ messages }) =>
    messages[0]?.text !== 'Root' ? { hold: NEVER } : messages.length === 1 ? { calls } : DONE
  const root = start('Root', 'auto', { deadline_secs: 60 })
  await until(fleet, () => root.row.detail === 'waiting for 3 children')
  const deadlines = () =>
    root.children.sessions.map(({ limits }) => [limits.deadline?.leftMs, limits.deadline?.inherited])
  expect(deadlines()).toEqual([
    [30_000, false],
    [60_000, true],
    [60_000, true],
  ])
  root.limits.set({ deadline_secs: 10 })
  await vi.advanceTimersByTimeAsync(10_000)
  await until(fleet, () => !fleet.working)
  expect(root.tree.map(({ log }) => log.state.task?.outcome)).toEqual(Array(4).fill(STOPPED))
})

test('a deadline beyond ten years is taken as ten', async () => {
  const { fleet, start } = frozen([DONE])
  const session = start('Go', 'auto', { deadline_secs: 1e300 })
  expect(await settled(fleet, session)).toEqual({ outcome: 'completed' })
  expect(session.limits.status().time.deadline).toMatchObject({ at: '2037-01-04T14:00:00Z' })
})
