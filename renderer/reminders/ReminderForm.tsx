import { type ReactNode, type RefObject, useEffect, useState } from 'react'
import { parseSchedule, type Schedule } from '../../shared/schedule.ts'
import { useStore } from '../store/store.ts'
import { useCommand } from '../store/use-command.ts'
import { Button } from '../ui/Button.tsx'
import { ErrorText } from '../ui/ErrorText.tsx'
import { isSendKey } from '../ui/keys.ts'

type Type = Schedule['type']

const TYPES: [Type, string][] = [
  ['after', 'After'],
  ['every', 'Every'],
  ['daily', 'Daily at'],
]
const BAD_LENGTH = 'Give a length from 1 minute to 366 days, such as 30 min, 2 h or 7 days.'
const BAD_TIME = 'Give a time of day, such as 03:00 or 9:30 pm.'

interface Props {
  session: string
  box: RefObject<HTMLTextAreaElement | null>
  /** Whether the session's mode has every change wait for the user. */
  asks: boolean
}

export function ReminderForm({ session, box, asks }: Props): ReactNode {
  const { run, pending, error, setError } = useCommand()
  const [text, setText] = useState(() => useStore.getState().reminderPrompt)
  const [type, setType] = useState<Type>('after')
  const [values, setValues] = useState<Record<Type, string>>({
    after: '30 min',
    every: '1 h',
    daily: '03:00',
  })

  // After the dialog has taken the focus for itself.
  useEffect(() => {
    const timer = setTimeout(() => box.current?.focus())
    return () => clearTimeout(timer)
  }, [box])

  async function add(): Promise<void> {
    const schedule = parseSchedule(`${type} ${values[type].trim()}`)
    if (pending) return
    if (schedule === null) return setError(type === 'daily' ? BAD_TIME : BAD_LENGTH)
    if ((await run({ type: 'reminder.set', session, text, schedule })).ok) setText('')
    box.current?.focus()
  }

  return (
    <form
      className="reminder-form"
      aria-label="New reminder"
      onChange={() => setError(null)}
      onSubmit={(event) => {
        event.preventDefault()
        void add()
      }}
    >
      <textarea
        ref={box}
        className="input"
        aria-label="What to do"
        placeholder="Run the tests, and mend what fails…"
        value={text}
        onChange={(event) => setText(event.target.value)}
        onKeyDown={(event) => {
          if (!isSendKey(event)) return
          event.preventDefault()
          void add()
        }}
      />
      <div className="row">
        <select
          className="input"
          aria-label="When"
          value={type}
          onChange={(event) => setType(event.target.value as Type)}
        >
          {TYPES.map(([value, label]) => (
            <option key={value} value={value}>
              {label}
            </option>
          ))}
        </select>
        <input
          className="input"
          aria-label={type === 'daily' ? 'Time of day' : 'Length of time'}
          aria-invalid={error === BAD_TIME || error === BAD_LENGTH}
          value={values[type]}
          onChange={(event) => setValues({ ...values, [type]: event.target.value })}
        />
        <span className="grow" />
        <Button type="submit" look="primary">
          Add reminder
        </Button>
      </div>
      <ErrorText error={error} />
      {asks && <p className="hint">In Ask mode, its task waits for you before every change.</p>}
    </form>
  )
}
