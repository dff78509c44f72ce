import './reminders.css'
import { NotebookPen, X } from 'lucide-react'
import type { ReactNode } from 'react'
import { IconButton } from '../ui/Button.tsx'

interface Props {
  text: string
  /** Set while the model has not been given it. */
  waiting?: { hint: string; onRemove(): void }
}

export function UserNote({ text, waiting }: Props): ReactNode {
  return (
    <article className="user-note" aria-label="Your note" data-waiting={waiting !== undefined}>
      <p className="card-label hint">
        <NotebookPen size={12} /> Your note{waiting && ` · ${waiting.hint}`}
      </p>
      <p className="card-text">{text}</p>
      {waiting && <IconButton label="Remove note" icon={X} onClick={waiting.onRemove} />}
    </article>
  )
}
