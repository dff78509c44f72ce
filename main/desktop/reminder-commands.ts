import type { CommandType } from '../../shared/commands.ts'
import type { Core } from '../core.ts'
import { cancelReminder, setReminder } from '../fleet/reminders.ts'
import { addNote, cancelNote } from '../fleet/user-notes.ts'
import type { Handlers } from './ipc.ts'

type Served = Extract<CommandType, `${'note' | 'reminder' | 'recap'}.${string}`>

export function reminderCommands({ fleet }: Core): Pick<Handlers, Served> {
  return {
    'note.add': ({ session, text }) => void addNote(fleet.get(session), text),
    'note.cancel': ({ session, noteId }) => cancelNote(fleet.get(session), noteId),
    'reminder.set': ({ session, text, schedule }) =>
      void setReminder(fleet.get(session), 'user', text, schedule),
    'reminder.cancel': ({ session, id }) => cancelReminder(fleet.get(session), 'user', id),
    'recap.dismiss': ({ session }) => fleet.get(session).log.record({ type: 'recapped', recap: null }),
  }
}
