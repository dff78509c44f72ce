import type { SessionEvent } from '../../shared/events.ts'
import { isOnHold } from '../../shared/reminders.ts'
import { correctTiming } from '../../shared/schedule.ts'
import { sortOfError } from '../base/log-text.ts'
import type { Clocks } from '../limits/deadline.ts'
import type { Fleet } from './fleet.ts'
import { advance, fireReminder } from './reminders.ts'
import type { Session } from './session.ts'

/** No system says that its clock has been set, so a long wait is taken in steps of this. */
const LONGEST_WAIT_MS = 15 * 60_000
const RETRY_MS = 60_000
/** Less than this between the two clocks is drift. */
const SET_BACK_MS = 5_000

/** After these, a reminder may be due at another time, or its session may be free for it. */
const BEARS_ON_REMINDERS = new Set<SessionEvent['type']>([
  'reminder-set',
  'reminder-ended',
  'task-ended',
  'prompt-cancelled',
  'fresh-start',
  'deleted',
])

/** Fires the fleet's reminders from one timer. Returns a function that ends it. */
export function startReminders(fleet: Fleet, clocks: Clocks, log: (text: string) => void): () => void {
  let timer: NodeJS.Timeout | undefined
  let skew = clocks.now() - clocks.monotonic()
  /** Set since the last review, and so by the clock as it is now. */
  const fresh = new Set<string>()

  function plan(waitMs: number): void {
    clearTimeout(timer)
    if (Number.isFinite(waitMs)) timer = setTimeout(review, Math.min(waitMs, LONGEST_WAIT_MS)).unref()
  }

  function review(): void {
    const now = clocks.now()
    const skewBefore = skew
    skew = now - clocks.monotonic()
    const backMs = skewBefore - skew > SET_BACK_MS ? Math.round(skewBefore - skew) : 0
    const waits = fleet.sessions().map((session) => {
      try {
        correct(session, now, (id) => (fresh.has(`${session.id} ${id}`) ? 0 : backMs))
        if (!fleet.paused) fireIfDue(session, now)
        // One that is due and cannot fire waits for an event, not for the timer.
        return (
          (session.log.state.reminders.find(({ dueAt }) => dueAt > now)?.dueAt ?? Number.POSITIVE_INFINITY) -
          now
        )
      } catch (error) {
        log(`A reminder could not be sent: ${sortOfError(error)}`)
        return RETRY_MS
      }
    })
    fresh.clear()
    plan(waits.reduce((least, wait) => Math.min(least, wait), Number.POSITIVE_INFINITY))
  }

  const unsubscribe = fleet.subscribe((push) => {
    if (push.type !== 'event' || !BEARS_ON_REMINDERS.has(push.event.type)) return
    if (push.event.type === 'reminder-set') fresh.add(`${push.session} ${push.event.reminder.id}`)
    // Through the timer, so that whatever follows the event, such as the user's next prompt, comes first.
    plan(0)
  })
  const unwatch = fleet.onRedraw(() => plan(0))
  plan(0)
  return () => {
    unsubscribe()
    unwatch()
    clearTimeout(timer)
  }
}

function correct({ log }: Session, now: number, backMs: (id: number) => number): void {
  const { reminders, task } = log.state
  const endedAt = Math.min(task?.endedAt ?? Number.NEGATIVE_INFINITY, now)
  for (const reminder of reminders) {
    const timing = correctTiming(reminder.schedule, reminder, now, backMs(reminder.id))
    if (timing.dueAt !== reminder.dueAt) log.record({ type: 'reminder-moved', id: reminder.id, ...timing })
    // A turn that fell in the reminder's own task is passed over, or its tasks would follow each other for ever.
    else if (task?.reminder?.id === reminder.id && reminder.dueAt <= endedAt)
      log.record(advance(reminder, endedAt))
  }
}

function fireIfDue(session: Session, now: number): void {
  const { state } = session.log
  const due = state.reminders.filter((reminder) => reminder.dueAt <= now && !isOnHold(reminder, state))
  const first = due.find(({ by }) => by === 'user') ?? due[0]
  if (first && session.tasks.idle) fireReminder(session, first)
}
