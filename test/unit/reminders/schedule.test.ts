import fc from 'fast-check'
import { afterEach, expect, test, vi } from 'vitest'
import {
  correctTiming,
  describeDue,
  describeSchedule,
  firstTiming,
  MAX_MINUTES,
  nextTiming,
  parseSchedule,
  type Schedule,
} from '../../../shared/schedule.ts'

const HOUR = 3_600_000
const daily = (hour: number, minute = 0): Schedule => ({ type: 'daily', hour, minute })
const iso = (at: number | undefined) => new Date(at ?? 0).toISOString().slice(0, 16)
const schedules: fc.Arbitrary<Schedule> = fc.oneof(
  fc.record({ type: fc.constantFrom('after', 'every'), minutes: fc.integer({ min: 1, max: MAX_MINUTES }) }),
  fc.record({ type: fc.constant('daily'), hour: fc.nat(23), minute: fc.nat(59) }),
)

afterEach(() => void vi.unstubAllEnvs())

test.for<[string, string | null]>([
  ['in 30m', 'after 30 min'],
  ['45', 'after 45 min'],
  ['in an hour', 'after 1 h'],
  [' Every 90 minutes ', 'every 1 h 30 min'],
  ['every hour', 'every 1 h'],
  ['every day at 9:30 pm', 'daily at 21:30'],
  ['daily 12am', 'daily at 00:00'],
  ['daily 24:00', null],
  ['daily 13pm', null],
  ['daily', null],
  ['in 20s', null],
  ['every 0m', null],
  ['in -5m', null],
  ['in 400 days', null],
  ['09:00', null],
  ['', null],
])('%j is read as %j', ([text, meaning]) => {
  const schedule = parseSchedule(text)
  expect(schedule && describeSchedule(schedule)).toBe(meaning)
})

test('a schedule is read back from its own words', () => {
  fc.assert(
    fc.property(
      schedules,
      (schedule) => void expect(parseSchedule(describeSchedule(schedule))).toEqual(schedule),
    ),
    { seed: 1 },
  )
})

test('a daily time that the clocks skip comes an hour on, and one that they repeat comes once', () => {
  vi.stubEnv('TZ', 'Europe/Berlin')
  const turns = (from: string) => {
    let timing = firstTiming(daily(2, 30), Date.parse(from))
    return [0, 1, 2].map(() => {
      const { dueAt } = timing
      timing = nextTiming(daily(2, 30), timing, dueAt) ?? timing
      return iso(dueAt)
    })
  }
  expect(turns('2027-03-26T12:00Z')).toEqual(['2027-03-27T01:30', '2027-03-28T01:30', '2027-03-29T00:30'])
  expect(turns('2027-10-29T12:00Z')).toEqual(['2027-10-30T00:30', '2027-10-31T00:30', '2027-11-01T01:30'])
})

test('a daily time follows the time zone, and a clock that was days ahead', () => {
  vi.stubEnv('TZ', 'Europe/Berlin')
  const now = Date.parse('2027-01-04T12:00Z')
  const timing = firstTiming(daily(3), now)
  expect(describeDue(timing)).toBe('Tue 03:00')
  expect(correctTiming(daily(3), timing, now - 12 * HOUR, 12 * HOUR)).toEqual(timing)
  expect(iso(correctTiming(daily(3), timing, now - 72 * HOUR, 0).dueAt)).toBe('2027-01-02T02:00')
  vi.stubEnv('TZ', 'America/New_York')
  expect(iso(correctTiming(daily(3), timing, now, 0).dueAt)).toBe('2027-01-05T08:00')
})

test('however late a reminder fires, its next turn is the first that lies ahead', () => {
  const zones = fc.constantFrom('UTC', 'America/Santiago', 'Australia/Lord_Howe', 'Europe/London')
  const instants = fc.integer({ min: Date.parse('2027-01-01'), max: Date.parse('2029-01-01') })
  fc.assert(
    fc.property(schedules, zones, instants, fc.nat(2_000_000_000), (schedule, zone, since, late) => {
      vi.stubEnv('TZ', zone)
      const first = firstTiming(schedule, since)
      const now = first.dueAt + late
      const next = nextTiming(schedule, first, now)
      if (next === null) return void expect(schedule.type).toBe('after')
      expect(next.dueAt).toBeGreaterThan(now)
      expect(next.dueAt - now).toBeLessThanOrEqual(
        schedule.type === 'daily' ? 25 * HOUR : schedule.minutes * 60_000,
      )
      expect(correctTiming(schedule, next, now, 0)).toEqual(next)
    }),
    { seed: 1, numRuns: 300 },
  )
})
