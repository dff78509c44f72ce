import fc from 'fast-check'
import { expect, test } from 'vitest'
import { formatLength, readDeadline, readTimeout, readTurns } from '../../../renderer/limits/fields.ts'
import { raiseStep } from '../../../renderer/limits/remedies.ts'
import { checkField, readTyped } from '../../../renderer/settings/fields.ts'
import { nextSteps } from '../../../renderer/transcript/next-steps.ts'
import { breakdown } from '../../../renderer/usage/breakdown.ts'
import { MAX_DEADLINE_SECS } from '../../../shared/limits.ts'

const SEED = { seed: 6 }

test('a length is written as text that reads back the same', () => {
  expect([45, 600, 5400, 90_061].map(formatLength)).toEqual(['45s', '10m', '1h 30m', '1d 1h 1m 1s'])
  fc.assert(
    fc.property(fc.integer({ min: 1, max: MAX_DEADLINE_SECS }), (value) => {
      expect(readDeadline(formatLength(value))).toEqual({ value })
    }),
    SEED,
  )
})

test('an empty limit is none, and text that is no limit is refused with its rule', () => {
  expect(['', ' None '].map(readDeadline)).toEqual([{ value: null }, { value: null }])
  expect(readDeadline('30')).toEqual({ error: expect.stringContaining('with its unit') })
  expect(readTurns('0')).toEqual({ error: 'The turn cap must be a whole number from 1 to 100,000.' })
  for (const text of ['', '2d']) expect(readTimeout(text)).toHaveProperty('error')
})

test('a ceiling in Settings takes 200k and nothing at all, and 5m is never five million minutes', () => {
  expect(['200k', '1.5m', ''].map((text) => readTyped('daily_tokens', text))).toEqual([
    200_000,
    1_500_000,
    null,
  ])
  expect(readTyped('deadline_notice_secs', '5m')).toBe('5m')
  expect(checkField('max_input_tokens', null)).toEqual({ patch: { max_input_tokens: null } })
  expect(checkField('daily_tokens', 0)).toEqual({
    error: 'Daily ceiling must be a number of tokens, such as 200k or 1.5m, or empty for none.',
  })
  expect(checkField('deadline_notice_secs', 'auto')).toEqual({
    error: 'Deadline notice must be a whole number from 0 to 100000.',
  })
})

test('a limit that still holds is offered its remedy, and one that has been changed is offered Continue', () => {
  const first = (stoppedBy: 'deadline' | 'spend', holds: boolean): unknown =>
    nextSteps({ outcome: 'completed', stoppedBy, reason: '' }, { deadlinePassed: holds, hasRoom: !holds })[0]
  expect([first('deadline', true), first('spend', true)]).toEqual(['extend', 'raise'])
  expect([first('deadline', false), first('spend', false)]).toEqual(['continue', 'continue'])
})

test('a raised ceiling is doubled, or has room for several calls where that is more', () => {
  expect(raiseStep({ owner: 'parent', ceiling: 200_000, spent: 198_000 }, 5000)).toMatchObject({
    label: 'Raise ceiling to 400k',
    command: { session: 'parent', patch: { max_tokens: 400_000 } },
  })
  expect(raiseStep({ owner: null, ceiling: 100, spent: 0 }, 1234).command).toEqual({
    type: 'settings.update',
    patch: { daily_tokens: 5000 },
  })
})

test('however usage is grouped, the chart and the table each add up to what was spent', () => {
  const days = ['2027-01-01', '2027-01-02', '2027-01-03']
  const record = fc
    .tuple(fc.constantFrom(...days), fc.nat(6), fc.nat(6), fc.nat(999), fc.nat(999), fc.nat(999), fc.nat(9))
    .map(([day, model, project, cached, evaluated, output, estimated]) => ({
      day,
      model: `model ${model}`,
      project: project === 0 ? null : `/${project}/shop`,
      calls: 1,
      input: cached + evaluated,
      cached,
      output,
      spent: cached + evaluated + output + estimated,
    }))
  const sum = (counts: number[]): number => counts.reduce((a, b) => a + b, 0)
  fc.assert(
    fc.property(
      fc.array(record, { maxLength: 30 }),
      fc.constantFrom('day', 'model', 'project'),
      (rows, by) => {
        const { lines, parts } = breakdown(days, rows, by)
        const spent = sum(rows.map((row) => row.spent))
        expect(sum(lines.map((line) => line.spent))).toBe(spent)
        expect(sum(parts.flatMap(({ tokens }) => tokens))).toBe(spent)
        expect(new Set(lines.map(({ label }) => label)).size).toBe(lines.length)
      },
    ),
    SEED,
  )
})
