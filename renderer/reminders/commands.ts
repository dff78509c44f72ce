import { AlarmClock, NotebookPen } from 'lucide-react'
import type { SessionRow } from '../../shared/rail.ts'
import { takesReminders } from '../../shared/reminders.ts'
import { showSession } from '../store/actions.ts'
import type { CommandSpec } from '../ui/command.ts'
import { addNote, showReminders } from './actions.ts'

export function reminderCommands(row: SessionRow): CommandSpec[] {
  return [
    {
      id: 'note',
      label: 'Add a note',
      icon: NotebookPen,
      slash: 'note',
      argument: 'background that starts no task',
      run: (text) => void addNote(row.id, text),
    },
    {
      id: 'reminders',
      label: 'Reminders',
      icon: AlarmClock,
      slash: 'remind',
      argument: 'a prompt to send later',
      when: takesReminders(row),
      run(prompt) {
        showSession(row.id)
        showReminders(prompt)
      },
    },
  ]
}
