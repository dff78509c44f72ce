import { setImmediate } from 'node:timers/promises'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { utcDay } from '../../../shared/limits.ts'
import { eventsOf, settled, until } from '../../support/follow.ts'
import { present } from '../../support/present.ts'
import { calling, NEVER } from '../../support/scripted-engine.ts'
import { openScriptedFleet, scriptedFleet } from '../../support/scripted-fleet.ts'

const DONE = { text: 'Done.' }
const ceiling = fc.option(fc.integer({ min: 1, max: 6_000 }))
/** One model call: how long it takes, how much of its cap it uses, and what it does. */
const move = fc.record({
  ticks: fc.nat(4),
  share: fc.constantFrom(0.01, 0.5, 1, 1),
  does: fc.constantFrom('delegate', 'delegate', 'status', 'status', 'answer', 'fail', 'silent'),
})

test('sessions and children that run at once never pass a ceiling, and none waits for ever', async () => {
  const seen = new Set<string>()
  const property = fc.asyncProperty(
    fc.array(ceiling, { minLength: 1, maxLength: 4 }),
    fc.option(fc.integer({ min: 1, max: 12_000 })),
    fc.array(move, { maxLength: 40, size: 'max' }),
    async (ceilings, daily, moves) => {
      const bench = openScriptedFleet()
      const { fleet, engine, settings, store } = bench
      Object.assign(settings, { daily_tokens: daily, max_output: 400 })
      bench.clocks.now = () => 1e12
      const paid = new Map<string, number>()
      const script = [...moves]
      engine.reply = ({ key, maxOutput }) => {
        const { ticks, share, does } = script.shift() ?? { ticks: 0, share: 0.01, does: 'answer' }
        const usage = { input: 100, cached: 0, output: Math.ceil(maxOutput * share) }
        const hold = Array.from({ length: ticks }).reduce<Promise<unknown>>(
          (wait) => wait.then(() => setImmediate()),
          Promise.resolve(),
        )
        const free = does === 'fail' || does === 'silent'
        paid.set(key, (paid.get(key) ?? 0) + 100 + (free ? 0 : usage.output))
        if (maxOutput < 400) seen.add('lowered')
        if (does === 'fail') return { hold, error: new Error('It broke.') }
        if (does === 'silent') return { hold, usage: null }
        const call =
          does === 'delegate'
            ? calling('delegate', { task: `Part ${script.length}` })
            : calling('session-status', {})
        return { ...(does === 'answer' ? DONE : call), hold, usage }
      }
      fleet.subscribe((push) => {
        if (push.type === 'progress' && push.progress?.phase === 'spend') seen.add('waited')
        if (push.type === 'event' && 'stoppedBy' in push.event) seen.add(push.event.stoppedBy ?? '')
      })
      try {
        const roots = ceilings.map((max_tokens) => bench.start('Go', 'unrestricted', { max_tokens }))
        await until(fleet, () => !fleet.working)
        const spends = roots.map(({ tree }) => tree.reduce((sum, { id }) => sum + (paid.get(id) ?? 0), 0))
        expect(roots.map(({ log }) => log.state.spent)).toEqual(spends)
        for (const [index, spent] of spends.entries())
          expect(spent).toBeLessThanOrEqual(ceilings[index] ?? spent)
        const total = spends.reduce((sum, spent) => sum + spent)
        expect(store.days.spentOn(utcDay(1e12))).toBe(total)
        expect(total).toBeLessThanOrEqual(daily ?? total)
      } finally {
        await bench.dispose()
      }
    },
  )
  await fc.assert(property, { seed: 6, numRuns: 60 })
  expect([...seen].sort()).toEqual(['lowered', 'spend', 'waited'])
}, 60_000)

test('the cap is lowered to fit, then the input is refused, and a higher ceiling lets the task go on', async () => {
  const { fleet, engine, start } = scriptedFleet([calling('session-status', {}), DONE])
  const session = start('Go', 'unrestricted', { max_tokens: 150 })
  expect(await settled(fleet, session)).toEqual({
    outcome: 'stopped',
    stoppedBy: 'spend',
    reason:
      "The session's ceiling of 150 tokens is reached: 110 are spent, and the next call needs over 100.",
  })
  session.limits.set({ max_tokens: 10_000 })
  session.tasks.resume()
  expect(await settled(fleet, session)).toEqual({ outcome: 'completed' })
  expect(engine.requests.map(({ maxOutput }) => maxOutput)).toEqual([50, 2048])
})

test("a call waits for another's reservation to settle, and then has its whole cap", async () => {
  const first = Promise.withResolvers<void>()
  const { fleet, engine, settings, start } = scriptedFleet([{ ...DONE, hold: first.promise }, DONE])
  settings.daily_tokens = 2500
  start('A')
  // Each reads its project's instructions first, so either could be the one to reserve.
  await until(fleet, () => engine.requests.length === 1)
  const second = start('B')
  await until(fleet, () => second.row.detail === 'waiting for room under the ceiling')
  first.resolve()
  expect(await settled(fleet, second)).toEqual({ outcome: 'completed' })
  expect(engine.requests.map(({ maxOutput }) => maxOutput)).toEqual([2048, 2048])
})

test('the daily ceiling holds after a session is erased, and starts again at midnight UTC', async () => {
  const bench = scriptedFleet([DONE, DONE])
  bench.settings.daily_tokens = 200
  bench.clocks.now = () => Date.parse('2027-01-04T23:59:59Z')
  const first = bench.start('A')
  await settled(bench.fleet, first)
  await bench.fleet.delete(first.id)
  await bench.restart()
  expect(await settled(bench.fleet, bench.start('B'))).toMatchObject({
    reason: expect.stringContaining('The daily ceiling of 200'),
  })
  bench.clocks.now = () => Date.parse('2027-01-05T00:00:00Z')
  expect(await settled(bench.fleet, bench.start('C'))).toEqual({ outcome: 'completed' })
  const row = {
    model: 'scripted',
    project: bench.project,
    calls: 1,
    input: 100,
    cached: 60,
    output: 10,
    spent: 110,
  }
  expect(bench.store.days.since('2027-01-01')).toEqual([
    { day: '2027-01-04', ...row },
    { day: '2027-01-05', ...row },
  ])
})

test("a child's call that the app's death cut short pays its input, to the parent's ceiling too", async () => {
  const bench = scriptedFleet()
  bench.engine.script({ Root: [calling('delegate', { task: 'Child' }), DONE], Child: [{ hold: NEVER }] })
  const root = bench.start('Root')
  await until(
    bench.fleet,
    () =>
      root.row.detail === 'waiting for 1 child' &&
      eventsOf(present(root.tree[1]), 'turn-started').length === 1,
  )
  await bench.crash()
  expect(bench.fleet.get(root.id).tree.map(({ log }) => log.state.spent)).toEqual([320, 100])
})
