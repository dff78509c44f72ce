import { expect, test } from 'vitest'
import { limitFlags } from '../../../main/cli/limit-options.ts'
import { limitsFromFlags } from '../../../main/limits/flags.ts'
import { NO_LIMITS } from '../../../shared/limits.ts'
import { parseCount, parseDuration } from '../../../shared/quantities.ts'

test('a length of time needs its unit', () => {
  expect(['90s', '10m', '2H', ' 1h 30min ', '1.5 hours', '2d'].map(parseDuration)).toEqual([
    90, 600, 7200, 5400, 5400, 172_800,
  ])
  for (const text of ['', '10', '0s', '-5m', '500ms', '1,5h', '1:30', '3 months', 'm'])
    expect(parseDuration(text), text).toBeNull()
})

test('a count is whole, and a point or a comma is never guessed at', () => {
  expect(['0', '200000', '200,000', '200 000', '200k', '1.5M'].map(parseCount)).toEqual([
    0, 2e5, 2e5, 2e5, 2e5, 1.5e6,
  ])
  for (const text of ['', '200.000', '1,5k', '20,00', '-1', '1e5', 'k'])
    expect(parseCount(text), text).toBeNull()
})

test.for([
  [{ deadline: '10' }, '--deadline must be a length of time such as 90s, 10m or 2h, not "10".'],
  [{ maxTokens: '0' }, '--max-tokens must be a whole number from 1 to'],
  [{ keepWorking: 'yes' }, '--keep-working must be a whole number from 1 to 1000, not "yes".'],
  [{ doneCheck: ' ' }, '--done-check must not be empty'],
  [{ doneCheck: 'x', doneCheckLimit: '-1' }, '--done-check-limit must be a whole number from 0 to 1000'],
  [{ doneCheckLimit: '1' }, '--done-check-limit needs --done-check CMD'],
] as const)('the flags %j are refused by name', ([options, message]) => {
  expect(() => limitsFromFlags(limitFlags(options), NO_LIMITS)).toThrow(message)
})

test('a flag changes one part of a limit, and none turns it off', () => {
  const base = { ...NO_LIMITS, done_check: { command: 'make test', limit: 3, timeout_secs: 5 } }
  expect(
    limitsFromFlags(limitFlags({ doneCheckLimit: '0', deadline: 'none', keepWorking: '0' }), base),
  ).toEqual({
    done_check: { command: 'make test', limit: 0, timeout_secs: 5 },
    deadline_secs: null,
    keep_working: null,
  })
})
