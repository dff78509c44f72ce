/** When a reminder is due. Daily times are those of the machine's time zone. */
import { z } from 'zod'
import { parseDuration } from './quantities.ts'

const MINUTE_MS = 60_000
const DAY_MINUTES = 1_440
const DAY_MS = DAY_MINUTES * MINUTE_MS

export const MAX_MINUTES = 366 * DAY_MINUTES

const error = 'must be from 1 minute to 366 days, in whole minutes'

export const scheduleSchema = z.discriminatedUnion('type', [
  z.object({
    type: z.enum(['after', 'every']),
    minutes: z.int({ error }).min(1, { error }).max(MAX_MINUTES, { error }),
  }),
  z.object({ type: z.literal('daily'), hour: z.int().min(0).max(23), minute: z.int().min(0).max(59) }),
])
export type Schedule = z.infer<typeof scheduleSchema>

/** In milliseconds since the epoch: when the wait began, and when it ends. */
export interface Timing {
  since: number
  dueAt: number
}

export function firstTiming(schedule: Schedule, since: number): Timing {
  if (schedule.type !== 'daily') return { since, dueAt: since + schedule.minutes * MINUTE_MS }
  const start = new Date(since)
  // Date gives a time that the clocks skip as the one an hour on, and one that they repeat as the first.
  const on = (days: number): number =>
    new Date(
      start.getFullYear(),
      start.getMonth(),
      start.getDate() + days,
      schedule.hour,
      schedule.minute,
    ).getTime()
  return { since, dueAt: on(0) > since ? on(0) : on(1) }
}

/** The turn after one that is due. Those that were missed are passed over. Null if there is none. */
export function nextTiming(schedule: Schedule, { dueAt }: Timing, now: number): Timing | null {
  if (schedule.type === 'after') return null
  if (schedule.type !== 'every') return firstTiming(schedule, now)
  return firstTiming(schedule, now - ((now - dueAt) % (schedule.minutes * MINUTE_MS)))
}

/** Follows a change of the time zone, and a clock that has been set back: by `backMs`, where that is known. */
export function correctTiming(schedule: Schedule, { since }: Timing, now: number, backMs: number): Timing {
  if (schedule.type !== 'daily') return firstTiming(schedule, Math.min(since - backMs, now))
  // A clock that goes back by less than a day must not bring the same day's turn again.
  return firstTiming(schedule, since > now + DAY_MS ? now : since)
}

/** From `in 30m`, `every 2 hours` or `daily 9:30 pm`. A bare number is minutes. Null is anything else. */
export function parseSchedule(text: string): Schedule | null {
  const words = text.trim().toLowerCase()
  const [, time] = /^(?:daily|every ?day)(?: at)? (.+)$/.exec(words) ?? []
  const wanted = time === undefined ? lengthIn(words) : timeIn(time)
  return scheduleSchema.safeParse(wanted).data ?? null
}

function lengthIn(words: string): Schedule | null {
  const [, every, rest = ''] = /^(?:(every) |in |after )?(.*)$/s.exec(words) ?? []
  const length = every && /^[a-z]{3,}$/.test(rest) ? `1 ${rest}` : rest.replace(/^an? /, '1 ')
  const secs = parseDuration(/^\d+$/.test(length) ? `${length}m` : length)
  return secs === null || secs < 60
    ? null
    : { type: every ? 'every' : 'after', minutes: Math.round(secs / 60) }
}

function timeIn(words: string): Schedule | null {
  const [, hours, minutes, half] = /^(\d{1,2})(?::(\d\d))? ?([ap]m)?$/.exec(words) ?? []
  if (hours === undefined || (half && (Number(hours) < 1 || Number(hours) > 12))) return null
  const hour = half ? (Number(hours) % 12) + (half === 'pm' ? 12 : 0) : Number(hours)
  return { type: 'daily', hour, minute: Number(minutes ?? 0) }
}

const clockText = (hour: number, minute: number): string =>
  [hour, minute].map((part) => `${part}`.padStart(2, '0')).join(':')

/** "after 30 min", "every 1 h 30 min", "daily at 03:00". */
export function describeSchedule(schedule: Schedule): string {
  if (schedule.type === 'daily') return `daily at ${clockText(schedule.hour, schedule.minute)}`
  const { type, minutes } = schedule
  const parts = { d: Math.floor(minutes / DAY_MINUTES), h: Math.floor(minutes / 60) % 24, min: minutes % 60 }
  const length = Object.entries(parts).flatMap(([unit, count]) => (count > 0 ? `${count} ${unit}` : []))
  return `${type} ${length.join(' ')}`
}

/** "Sat 03:00", or "Jan 4 03:00" for a wait of a week or more. Neither goes stale as time passes. */
export function describeDue({ since, dueAt }: Timing): string {
  const due = new Date(dueAt)
  const day = due.toLocaleDateString(
    'en-US',
    dueAt - since < 7 * DAY_MS ? { weekday: 'short' } : { month: 'short', day: 'numeric' },
  )
  return `${day} ${clockText(due.getHours(), due.getMinutes())}`
}
