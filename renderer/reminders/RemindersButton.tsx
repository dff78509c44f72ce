import { AlarmClock } from 'lucide-react'
import type { ReactNode } from 'react'
import { takesReminders } from '../../shared/reminders.ts'
import { useStore } from '../store/store.ts'
import { Button } from '../ui/Button.tsx'
import { showReminders } from './actions.ts'

export function RemindersButton(): ReactNode {
  const count = useStore(({ view }) =>
    view && takesReminders(view.state) ? view.state.reminders.length : null,
  )
  if (count === null) return null
  return (
    <Button
      look="quiet"
      className={count === 0 ? 'icon-button' : ''}
      aria-label={count === 0 ? 'Reminders' : `Reminders: ${count}`}
      title="Reminders"
      onClick={() => showReminders()}
    >
      <AlarmClock size={15} />
      {count > 0 && count}
    </Button>
  )
}
