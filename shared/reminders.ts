/** Reminders start a task later. Their events and commands, and the rules that both sides read. */

import { z } from 'zod'
import { id } from './command-parts.ts'
import { textSchema } from './input-limits.ts'
import { describeDue, type Schedule, scheduleSchema, type Timing } from './schedule.ts'
import type { SessionState } from './session-state.ts'
import type { SettingsPatch } from './settings.ts'

export const MAX_REMINDER_CHARS = 4_000

export type Author = 'user' | 'model'

export interface Reminder extends Timing {
  /** Counts from 1 in its session, and is never used again. */
  id: number
  text: string
  schedule: Schedule
  by: Author
  /** What the command line set for the task in which the model set it. */
  settings?: SettingsPatch
}

/** What a prompt keeps of the reminder that sent it. */
export interface Reminded {
  id: number
  by: Author
  /** Turns that count against this task's cap already: the model's reminders get no cap of their own. */
  turnsBefore: number
}

export type ReminderEvent =
  | { type: 'reminder-set'; reminder: Reminder }
  | ({ type: 'reminder-moved'; id: number } & Timing)
  /** It was cancelled, or has fired for the only time. */
  | { type: 'reminder-ended'; id: number }

export interface ReminderState {
  /** Soonest first. */
  reminders: Reminder[]
  lastReminderId: number
}

export function withReminder({ reminders }: ReminderState, event: ReminderEvent): Partial<ReminderState> {
  const sorted = (list: Reminder[]): Reminder[] => list.toSorted((a, b) => a.dueAt - b.dueAt || a.id - b.id)
  switch (event.type) {
    case 'reminder-set':
      return { reminders: sorted([...reminders, event.reminder]), lastReminderId: event.reminder.id }
    case 'reminder-moved': {
      const { id, since, dueAt } = event
      return { reminders: sorted(reminders.map((old) => (old.id === id ? { ...old, since, dueAt } : old))) }
    }
    case 'reminder-ended':
      return { reminders: reminders.filter(({ id }) => id !== event.id) }
  }
}

/** A child's work is its parent's to order, and a scratch session does not last. */
export function takesReminders({ parent, scratch }: Pick<SessionState, 'parent' | 'scratch'>): boolean {
  return parent === null && !scratch
}

/** The model's reminders cannot undo a stop. After one, or a rewind, they wait until the user has started a task. */
export function isOnHold({ by }: Reminder, { task }: Pick<SessionState, 'task'>): boolean {
  const outcome = task?.outcome
  if (by === 'model' && task === null) return true
  if (by === 'user' || !outcome || outcome.outcome === 'failed') return false
  return outcome.outcome === 'cancelled' || outcome.stoppedBy !== undefined
}

/** For the session's row. */
export function describeNextReminder(state: SessionState): string | null {
  const next = state.reminders.find((reminder) => !isOnHold(reminder, state))
  if (next) return `reminder ${describeDue(next)}`
  return state.reminders.length > 0 ? 'reminder on hold' : null
}

const session = id

export const reminderCommands = [
  z.object({
    type: z.literal('reminder.set'),
    session,
    text: textSchema('reminder', MAX_REMINDER_CHARS),
    schedule: scheduleSchema,
  }),
  z.object({ type: z.literal('reminder.cancel'), session, id: z.int() }),
] as const
