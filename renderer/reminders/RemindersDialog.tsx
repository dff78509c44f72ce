import './reminders.css'
import { AlarmClock, Repeat, X } from 'lucide-react'
import { type ReactNode, useRef } from 'react'
import { isOnHold, type Reminder } from '../../shared/reminders.ts'
import { describeDue, describeSchedule } from '../../shared/schedule.ts'
import type { SessionState } from '../../shared/session-state.ts'
import { useApp, useStore } from '../store/store.ts'
import { useCommand } from '../store/use-command.ts'
import { IconButton } from '../ui/Button.tsx'
import { ErrorText } from '../ui/ErrorText.tsx'
import { dotted } from '../ui/format.ts'
import { Modal } from '../ui/Modal.tsx'
import { useNow } from '../ui/use-now.ts'
import { ReminderForm } from './ReminderForm.tsx'

export function RemindersDialog(): ReactNode {
  const session = useStore(({ view }) => view?.id)
  const state = useStore(({ view }) => view?.state)
  const footer = (
    <span className="hint">
      Flotilla must be running and the computer awake. A missed reminder fires once.
    </span>
  )
  return (
    <Modal title="Reminders" footer={footer}>
      {session && state && <Reminders key={session} session={session} state={state} />}
    </Modal>
  )
}

function Reminders({ session, state }: { session: string; state: SessionState }): ReactNode {
  const { run, error } = useCommand()
  const paused = useApp((app) => app.paused)
  const now = useNow(state.reminders.length > 0)
  const box = useRef<HTMLTextAreaElement>(null)

  function statusOf(reminder: Reminder): string {
    if (isOnHold(reminder, state)) return 'on hold until your next prompt'
    if (reminder.dueAt > now) return `due ${describeDue(reminder)}`
    return paused ? 'due, and waits while tasks are paused' : 'due, and waits until the session is idle'
  }

  function cancel(id: number): void {
    box.current?.focus()
    void run({ type: 'reminder.cancel', session, id })
  }

  return (
    <div className="reminders">
      {state.reminders.length === 0 ? (
        <p className="reminders-empty">
          A reminder sends a prompt to this session later, once or again and again. Set one for a nightly
          task.
        </p>
      ) : (
        <ul aria-label="Reminders">
          {state.reminders.map((reminder) => {
            const { id, text, schedule, by } = reminder
            const Icon = schedule.type === 'after' ? AlarmClock : Repeat
            return (
              <li key={id}>
                <Icon size={14} />
                <div className="grow">
                  <p className="reminder-text" title={text}>
                    {text}
                  </p>
                  <p className="hint">
                    {dotted(
                      describeSchedule(schedule),
                      statusOf(reminder),
                      by === 'model' && 'set by the agent',
                    )}
                  </p>
                </div>
                <IconButton
                  label={`Cancel reminder: ${text.slice(0, 60)}`}
                  title="Cancel reminder"
                  icon={X}
                  onClick={() => cancel(id)}
                />
              </li>
            )
          })}
        </ul>
      )}
      <ErrorText error={error} />
      <ReminderForm session={session} box={box} asks={state.project !== null && state.mode === 'ask'} />
    </div>
  )
}
