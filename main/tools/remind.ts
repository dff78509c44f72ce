import { z } from 'zod'
import { FlotillaError } from '../../shared/errors.ts'
import type { ToolResult } from '../../shared/messages.ts'
import type { Reminder } from '../../shared/reminders.ts'
import { describeDue, describeSchedule, parseSchedule, type Schedule } from '../../shared/schedule.ts'
import { counted } from '../../shared/wording.ts'
import { denied } from '../guardrails/approval.ts'
import { oneLine } from '../workspace/excerpt.ts'
import { defineTool } from './tool.ts'

/** A session's reminders. What may not be done throws a `FlotillaError`, in words for the model. */
export interface ReminderDesk {
  list(): Reminder[]
  set(text: string, schedule: Schedule): Reminder
  cancel(id: number): void
}

const FORMS = '"in 30m", "every 2h" or "daily 09:00"'

export const remind = defineTool({
  name: 'remind',
  description: 'Schedule a later task. No arguments: list.',
  // It touches no file, and its task meets the guardrails itself.
  kind: 'read',
  schema: z.object({
    text: z.string().optional(),
    when: z.string().optional().describe('in 30m, every 2h or daily 09:00'),
    cancel: z.int().optional(),
  }),
  aliases: { text: ['task', 'message', 'prompt'], when: ['schedule', 'time'], cancel: ['cancel_id'] },

  async prepare({ text, when, cancel }, { reminders, mode }) {
    const step = (act: () => ToolResult) => ({ intent: null, act: async () => act() })
    const sets = text !== undefined || when !== undefined
    if (!sets && cancel === undefined) return step(() => listing(reminders.list()))
    if (mode() === 'plan')
      return step(() => denied('The session is in plan mode, which changes no reminders.'))
    if (cancel !== undefined) {
      if (sets)
        throw new FlotillaError('input', 'Nothing was done. Give either text and when, or cancel alone.')
      return step(() => {
        reminders.cancel(cancel)
        return { status: 'ok', text: `Reminder ${cancel} is cancelled.`, summary: `cancelled ${cancel}` }
      })
    }
    if (text === undefined) throw new FlotillaError('input', 'text is missing: the task to start then.')
    const schedule = parseSchedule(when ?? '')
    if (schedule === null)
      throw new FlotillaError('input', `when must have the form ${FORMS}, and be from 1 minute to 366 days.`)
    return step(() => ({
      status: 'ok',
      text: `${lineOf(reminders.set(text, schedule))}\nIt is set, and arrives as a message then. There is no need to wait for it.`,
      summary: describeSchedule(schedule),
    }))
  },
})

function listing(reminders: Reminder[]): ToolResult {
  const text = reminders.map(lineOf).join('\n') || 'There are no reminders.'
  return { status: 'ok', text, summary: counted(reminders.length, 'reminder') }
}

function lineOf(reminder: Reminder): string {
  const { id, schedule, by, text } = reminder
  const whose = by === 'user' ? ", the user's" : ''
  return `Reminder ${id} (${describeSchedule(schedule)}, due ${describeDue(reminder)}${whose}): ${oneLine(text)}`
}
