/** Sets, cancels and fires one session's reminders. */

import { checkNotApi } from '../../shared/api.ts'
import { FlotillaError } from '../../shared/errors.ts'
import type { SessionEvent } from '../../shared/events.ts'
import { type Author, MAX_REMINDER_CHARS, type Reminder, takesReminders } from '../../shared/reminders.ts'
import { describeSchedule, firstTiming, nextTiming, type Schedule } from '../../shared/schedule.ts'
import { formatNumber } from '../../shared/wording.ts'
import type { ReminderDesk } from '../tools/remind.ts'
import type { Session } from './session.ts'

const MAX_REMINDERS: Record<Author, number> = { user: 20, model: 5 }
const MIN_MODEL_REPEAT_MINUTES = 5

/** One that is set already is returned as it is. */
export function setReminder(session: Session, by: Author, words: string, schedule: Schedule): Reminder {
  const { log, host, tasks } = session
  const refuse = (why: string): FlotillaError => new FlotillaError('input', why)
  const text = words.trim().toWellFormed()
  checkNotApi(log.state)
  if (!takesReminders(log.state)) throw refuse('A child or a scratch session cannot have reminders.')
  if (text === '') throw refuse('A reminder needs the prompt that it sends.')
  if (text.length > MAX_REMINDER_CHARS)
    throw refuse(`A reminder has at most ${formatNumber(MAX_REMINDER_CHARS)} characters.`)
  if (by === 'model' && schedule.type === 'every' && schedule.minutes < MIN_MODEL_REPEAT_MINUTES)
    throw refuse(`A reminder repeats at most every ${MIN_MODEL_REPEAT_MINUTES} minutes.`)

  const own = log.state.reminders.filter((reminder) => reminder.by === by)
  const same = own.find(
    (old) => old.text === text && describeSchedule(old.schedule) === describeSchedule(schedule),
  )
  if (same) return same
  if (own.length >= MAX_REMINDERS[by])
    throw refuse(`You have set ${own.length} reminders in this session, which is the most. Cancel one first.`)
  const reminder: Reminder = {
    id: log.state.lastReminderId + 1,
    text,
    schedule,
    by,
    ...firstTiming(schedule, host.now()),
    ...(by === 'model' && { settings: tasks.running?.prompt.settings }),
  }
  log.record({ type: 'reminder-set', reminder })
  return reminder
}

export function cancelReminder({ log }: Session, by: Author, id: number): void {
  const reminder = log.state.reminders.find((candidate) => candidate.id === id)
  if (reminder === undefined) throw new FlotillaError('input', `There is no reminder ${id}.`)
  if (by === 'model' && reminder.by === 'user')
    throw new FlotillaError('input', `The user set reminder ${id}, and only the user can cancel it.`)
  log.record({ type: 'reminder-ended', id })
}

/** What the `remind` tool may do. */
export function reminderDesk(session: Session): ReminderDesk {
  return {
    list: () => session.log.state.reminders,
    set: (text, schedule) => setReminder(session, 'model', text, schedule),
    cancel: (id) => cancelReminder(session, 'model', id),
  }
}

/** The event that takes a due reminder on to its next turn, or ends it. */
export function advance(reminder: Reminder, now: number): SessionEvent {
  const { id, schedule } = reminder
  const next = nextTiming(schedule, reminder, now)
  return next ? { type: 'reminder-moved', id, ...next } : { type: 'reminder-ended', id }
}

/** Starts its task in an idle session. It advances in the prompt's transaction, so no crash fires it twice. */
export function fireReminder({ log, host, tasks }: Session, reminder: Reminder): void {
  const { id, by, text, settings } = reminder
  const { task, limits } = log.state
  const before = [advance(reminder, host.now())]
  if (by === 'user') {
    const { deadline_secs } = limits
    if (deadline_secs !== null) before.push({ type: 'limits-changed', patch: { deadline_secs } })
    tasks.send(text, { before, reminder: { id, by, turnsBefore: 0 } })
    return
  }
  const turnsBefore = (task?.reminder?.turnsBefore ?? 0) + (task?.turns ?? 0)
  // An empty key keeps the app's own from going to a server that only a command named.
  const apiKey = settings?.endpoint ? '' : undefined
  tasks.send(`The reminder that you set is due: ${text}`, {
    before,
    settings,
    apiKey,
    reminder: { id, by, turnsBefore },
  })
}
