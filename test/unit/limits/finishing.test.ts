import { expect, test } from 'vitest'
import { editPrompt } from '../../../main/fleet/branching.ts'
import type { Session } from '../../../main/fleet/session.ts'
import { lastResult } from '../../../main/fleet/task-result.ts'
import { eventsOf, messagesOf, settled, sourceOf, until } from '../../support/follow.ts'
import { calling } from '../../support/scripted-engine.ts'
import { scriptedFleet } from '../../support/scripted-fleet.ts'

const says = (...texts: string[]) => texts.map((text) => ({ text }))
const check = (command: string, limit = 3, timeout_secs = 60) => ({
  done_check: { command, limit, timeout_secs },
})
const answer = (session: Session) => lastResult(session.log.events())?.text

test('a failing check reopens the conversation with its command, exit code and output, and never asks', async () => {
  const fix = calling('write', { path: 'a.txt', content: 'x' })
  const { fleet, engine, start } = scriptedFleet([...says('Done?'), fix, ...says('Done.')])
  const session = start('Go', 'auto', check('test -e a.txt || { echo missing; exit 7; }'))
  expect(await settled(fleet, session)).toEqual({ outcome: 'completed', check: { met: true, runs: 2 } })
  expect(engine.requests[1]?.messages.at(-1)?.text).toContain(
    '`test -e a.txt || { echo missing; exit 7; }` failed with exit code 7.\nmissing',
  )
  expect(session.row).toMatchObject({ mark: 'unseen', detail: 'check passed' })
  expect(answer(session)).toBe('Done.')
})

test.for([0, 2])(
  'a limit of %i allows one run more, and an unmet check earns the failure mark',
  async (limit) => {
    const { fleet, start } = scriptedFleet(says('A.', 'B.', 'C.'))
    const session = start('Go', 'ask', check('false', limit))
    expect(await settled(fleet, session)).toEqual({
      outcome: 'completed',
      check: { met: false, runs: limit + 1 },
    })
    expect(session.limits.status().done_check).toEqual({ used: limit, left: 0 })
    expect(session.row).toMatchObject({ mark: 'failed', detail: expect.stringContaining('Check failing') })
    session.markSeen()
    expect(session.row).toMatchObject({ mark: 'idle', detail: 'check failing' })
  },
)

test('Continue after an unmet check begins with the run that the model never saw', async () => {
  const { fleet, engine, start } = scriptedFleet(says('A.', 'B.'))
  const session = start('Go', 'unrestricted', check('echo broken; false', 0))
  await settled(fleet, session)
  session.tasks.resume()
  await settled(fleet, session)
  expect(engine.requests[1]?.messages.slice(-2).map(({ text }) => text)).toEqual([
    expect.stringContaining('exit code 1.\nbroken'),
    'Continue.',
  ])
})

test('reports come first, then keep working, then the check', async () => {
  const { fleet, engine, start } = scriptedFleet()
  const child = Promise.withResolvers<void>()
  engine.script({
    Root: [calling('delegate', { task: 'Child' }), ...says('Waiting.', 'A.', 'B.', 'C.', 'D.')],
    Child: [{ text: 'Found.', hold: child.promise }],
  })
  const root = start('Root', 'auto', { keep_working: { message: 'More!', limit: 2 }, ...check('false', 1) })
  await until(fleet, () => root.row.detail === 'waiting for 1 child')
  child.resolve()
  await settled(fleet, root)
  expect(messagesOf(root, 'user').map(({ about, source }) => about ?? source)).toEqual([
    'prompt',
    'report',
    'keep-working',
    'keep-working',
    'check',
  ])
  expect(root.tree[1]?.log.state.task?.outcome).toEqual({ outcome: 'completed' })
  expect(answer(root)).toBe('D.')
})

test.for([
  [{ keep_working: { message: 'More!', limit: 5 } }, {}, 'unseen'],
  [check('false'), { check: { met: false, runs: 1 } }, 'failed'],
  [
    { keep_working: { message: 'More!', limit: 5 }, ...check('true') },
    { check: { met: false, runs: 0 } },
    'failed',
  ],
] as const)('when a limit strikes after an answer, that answer stands (%j)', async ([limits, rest, mark]) => {
  const { fleet, start } = scriptedFleet([
    ...says('The answer.'),
    { text: 'Looking.', ...calling('search', {}) },
  ])
  const session = start('Go', 'auto', { ...limits, max_turns: 2 })
  expect(await settled(fleet, session)).toEqual({
    outcome: 'completed',
    stoppedBy: 'max_turns',
    reason: 'The task reached its limit of 2 turns.',
    ...rest,
  })
  expect(answer(session)).toBe('The answer.')
  expect(session.row.mark).toBe(mark)
})

test('a check that hangs is ended by its timeout, by the deadline and by Stop', async () => {
  const { fleet, start } = scriptedFleet(says('A.', 'B.', 'C.'))
  const slow = start('Go', 'unrestricted', check('echo begun; sleep 999', 0, 1))
  const late = start('Go', 'unrestricted', check('sleep 999'))
  const stopped = start('Go', 'unrestricted', check('sleep 999'))
  await until(fleet, () => [late, stopped].every(({ progress }) => progress?.phase === 'check'))
  late.limits.set({ deadline_secs: 0.001 })
  stopped.tasks.stop()
  expect(await settled(fleet, late)).toMatchObject({
    outcome: 'completed',
    stoppedBy: 'deadline',
    check: { met: false, runs: 1 },
  })
  expect(await settled(fleet, stopped)).toEqual({ outcome: 'cancelled' })
  await settled(fleet, slow)
  expect(eventsOf(slow, 'check-ended')).toMatchObject([{ status: 'timed-out', output: 'begun\n' }])
})

test("a new session starts with its project's limits, and a plan is not checked", async () => {
  const { fleet, store, project, start } = scriptedFleet(says('A.', 'B.', 'C.'))
  store.projects.update(project, { limits: { ...fleet.defaultLimits(project), ...check('true') } })
  expect(await settled(fleet, start('Go'))).toEqual({ outcome: 'completed', check: { met: true, runs: 1 } })
  expect(await settled(fleet, start('Go', 'auto', { done_check: null }))).toEqual({ outcome: 'completed' })
  expect(await settled(fleet, start('Go', 'plan'))).toEqual({ outcome: 'completed' })
})

test('an answer between broken calls starts their count again', async () => {
  const broken = calling('nothing', {})
  const { fleet, start } = scriptedFleet([broken, broken, ...says('A.'), broken, ...says('B.')])
  const session = start('Go', 'auto', { keep_working: { message: 'More!', limit: 1 } })
  expect(await settled(fleet, session)).toEqual({ outcome: 'completed' })
})

test("a child's report waits until an answer that the cap cut is whole", async () => {
  const { fleet, engine, start } = scriptedFleet()
  const [child, half] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()]
  engine.script({
    Root: [
      calling('delegate', { task: 'Child' }),
      { text: 'One half,', finish: 'length', hold: half.promise },
      ...says('and the other.', 'All of it.'),
    ],
    Child: [{ text: 'Found.', hold: child.promise }],
  })
  const root = start('Root')
  await until(fleet, () => engine.heard('Root').length === 2)
  child.resolve()
  await until(fleet, () => root.log.state.reports.length === 1)
  half.resolve()
  await settled(fleet, root)
  expect(
    engine
      .heard('Root')
      .map(({ messages }) => sourceOf(messages.at(-1)))
      .slice(2),
  ).toEqual(['note', 'report'])
  expect(answer(root)).toBe('All of it.')
})

test("a retry gets again the report of an earlier task's child", async () => {
  const { fleet, engine, start } = scriptedFleet()
  engine.script({
    Root: [calling('delegate', { task: 'Child' }), { error: new Error('It broke.') }, ...says('Done.')],
    Child: says('Found.'),
  })
  const root = start('Root', 'auto', { max_turns: 1 })
  await settled(fleet, root)
  await until(fleet, () => root.log.state.reports.length === 1)
  root.tasks.resume()
  await settled(fleet, root)
  await editPrompt(root, null, null)
  expect(await settled(fleet, root)).toEqual({ outcome: 'completed' })
  expect(engine.requests.at(-1)?.messages.filter((message) => sourceOf(message) === 'report')).toHaveLength(1)
})
