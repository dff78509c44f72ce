import { History } from 'lucide-react'
import type { ReactNode } from 'react'
import { toggleItem } from '../store/actions.ts'
import { useStore } from '../store/store.ts'
import { Button } from '../ui/Button.tsx'
import { formatInstant } from '../ui/instants.ts'

interface Props {
  id: string
  at: number
  /** Only the line above the current conversation folds what came before it. */
  folds: boolean
}

/** The line between two conversations of a session. */
export function FreshStart({ id, at, folds }: Props): ReactNode {
  const open = useStore((state) => state.unfolded.has(id))
  const when = `Fresh start, ${formatInstant(at)}`
  return (
    <div className="fresh-start">
      {folds ? (
        <Button look="quiet" title={when} aria-expanded={open} onClick={() => toggleItem(id)}>
          <History size={14} /> {open ? 'Hide' : 'Show'} earlier conversation
        </Button>
      ) : (
        <span className="hint">{when}</span>
      )}
    </div>
  )
}
