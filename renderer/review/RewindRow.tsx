import './undo.css'
import { History } from 'lucide-react'
import type { ReactNode } from 'react'
import { describeRewind } from '../../shared/review.ts'
import type { TranscriptItem } from '../../shared/transcript.ts'
import { Button } from '../ui/Button.tsx'
import { once } from '../ui/once.ts'
import { BUSY_HINT, takeBack, useBusy } from './take-back.ts'

const MAX_NAMED = 20

interface Props {
  session: string
  item: Extract<TranscriptItem, { kind: 'rewind' }>
  /** A conversation before a fresh start cannot come back. */
  earlier: boolean
}

/** What a rewind or a revert leaves in the transcript. */
export function RewindRow({ session, item, earlier }: Props): ReactNode {
  const busy = useBusy(session)
  const text = describeRewind(item)
  return (
    <div className="rewind-row row">
      <History size={14} />
      <span className="truncate" title={item.paths.slice(0, MAX_NAMED).join('\n')}>
        {text}
      </span>
      {!(earlier && item.prompts > 0) && (
        <Button
          look="quiet"
          aria-label={`Undo: ${text}`}
          disabled={busy}
          title={busy ? BUSY_HINT : undefined}
          onClick={once(() => void takeBack(session, { kind: 'undo', undoId: item.key }))}
        >
          Undo
        </Button>
      )}
    </div>
  )
}
