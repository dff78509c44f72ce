import { expect, test } from 'vitest'
import { freshStart } from '../../../main/fleet/branching.ts'
import { EMPTY_SESSION } from '../../../shared/session-state.ts'
import { statusReport } from '../../../shared/status.ts'
import { messagesOf, settled } from '../../support/follow.ts'
import { calling, type ScriptedReply } from '../../support/scripted-engine.ts'
import { scriptedFleet } from '../../support/scripted-fleet.ts'

const START = Date.parse('2027-01-04T13:40:00.400Z')
const STATUS = calling('session-status', {})

/** Each model call takes 10.3 s on both clocks. */
function clocked(...replies: ScriptedReply[]) {
  const bench = scriptedFleet()
  const time = { ms: 0 }
  Object.assign(bench.clocks, { now: () => START + time.ms, monotonic: () => time.ms })
  bench.engine.reply = () => {
    time.ms += 10_300
    return replies.shift()
  }
  return { ...bench, time }
}

test('the report has every limit that is set, with its keys in order', async () => {
  const { fleet, settings, start } = clocked({ text: 'One.' }, { text: 'Two.' }, STATUS, { text: 'Three.' })
  settings.daily_tokens = 5_000_000
  const session = start('Go', 'unrestricted', {
    deadline_secs: 1200,
    max_turns: 50,
    max_tokens: 200_000,
    keep_working: { message: 'More.', limit: 1 },
    done_check: { command: 'test -e once || { touch once; false; }', limit: 3, timeout_secs: 60 },
  })
  await settled(fleet, session)
  expect(messagesOf(session, 'tool')[0]?.text).toBe(
    JSON.stringify({
      time: {
        elapsed_secs: 30,
        task_elapsed_secs: 30,
        deadline: { at: '2027-01-04T14:00:00Z', left_secs: 1169 },
      },
      turns: { used: 3, cap: 50 },
      keep_working: { used: 1, left: 0 },
      done_check: { used: 1, left: 2 },
      context: {
        used_tokens: 110,
        window_tokens: 8192,
        budget_tokens: 6144,
        budget_basis: 'context_window_less_output_cap',
        measured_by: 'actual',
      },
      tokens: { input: 300, output: 30, cached: 180, cache_write: 120, unreported_calls: 0 },
      spend: { tokens: 330, ceiling: 200_000, machine: { tokens_today: 330, ceiling: 5_000_000 } },
    }),
  )
})

test('a limit that is not set is none, and a figure that nobody reported is unknown', () => {
  expect(
    statusReport(EMPTY_SESSION, { now: 1999, deadline: null, maxTurns: null, machine: null }),
  ).toStrictEqual({
    time: { elapsed_secs: 1, task_elapsed_secs: 'unknown', deadline: 'none' },
    turns: { used: 0, cap: 'none' },
    keep_working: 'none',
    done_check: 'none',
    context: 'unknown',
    tokens: {
      input: 'unknown',
      output: 'unknown',
      cached: 'unknown',
      cache_write: 'unknown',
      unreported_calls: 0,
    },
    spend: { tokens: 0, ceiling: 'none', machine: 'none' },
  })
})

test('a call with no usage is counted as such, and pays an estimate', async () => {
  const { fleet, engine, settings, start } = clocked({ text: 'Three words here', usage: null })
  const count = engine.count.bind(engine)
  engine.count = async (...args) => ({ ...(await count(...args)), by: 'estimate' })
  settings.max_input_tokens = 4000
  const session = start('Go')
  await settled(fleet, session)
  expect(session.limits.status()).toStrictEqual({
    time: { elapsed_secs: 10, task_elapsed_secs: 'unknown', deadline: 'none' },
    turns: { used: 1, cap: 100 },
    keep_working: 'none',
    done_check: 'none',
    context: {
      used_tokens: 100,
      window_tokens: 8192,
      budget_tokens: 4000,
      budget_basis: 'max_input_tokens',
      measured_by: 'estimate',
    },
    tokens: {
      input: 'unknown',
      output: 'unknown',
      cached: 'unknown',
      cache_write: 'unknown',
      unreported_calls: 1,
    },
    spend: { tokens: 103, ceiling: 'none', machine: 'none' },
  })
})

test('a new task resets its clock and its counts, while the sums go on until a fresh start', async () => {
  const uncached = { input: 50, cached: null, output: 5 }
  const { fleet, start } = clocked(
    { text: 'A.', usage: uncached },
    { text: 'B.', usage: uncached },
    { ...STATUS, usage: uncached },
    { text: 'C.' },
  )
  const session = start('Go', 'unrestricted', { keep_working: { message: 'More.', limit: 1 } })
  await settled(fleet, session)
  session.tasks.send('Again')
  await settled(fleet, session)
  expect(JSON.parse(messagesOf(session, 'tool')[0]?.text ?? '')).toMatchObject({
    time: { elapsed_secs: 30, task_elapsed_secs: 10 },
    turns: { used: 1 },
    keep_working: { used: 0, left: 1 },
    tokens: { input: 150, output: 15, cached: 'unknown', cache_write: 'unknown' },
  })
  await freshStart(session)
  expect(session.limits.status()).toMatchObject({
    context: 'unknown',
    spend: { tokens: 0 },
    keep_working: { left: 1 },
  })
})
