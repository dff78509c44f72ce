import { CornerDownRight, X } from 'lucide-react'
import { type ReactNode, useEffect, useRef } from 'react'
import type { Prompt } from '../../shared/events.ts'
import { Attachments } from '../attachments/Attachments.tsx'
import { act, focusComposer } from '../store/actions.ts'
import { Button, IconButton } from '../ui/Button.tsx'

/** More than fits on a line, and little enough that a huge prompt costs nothing to lay out. */
const PREVIEW_CHARS = 500

export const STEER_HINT = 'Give it to the running task at its next turn'

interface Props {
  session: string
  queue: Prompt[]
  running: boolean
}

export function Queue({ session, queue, running }: Props): ReactNode {
  const list = useRef<HTMLUListElement>(null)
  const newest = queue.at(-1)?.promptId
  useEffect(() => {
    if (newest) list.current?.lastElementChild?.scrollIntoView({ block: 'nearest' })
  }, [newest])

  function change(type: 'prompt.steer' | 'prompt.cancel', promptId: string): void {
    void act({ type, session, promptId })
    focusComposer()
  }

  return (
    <ul ref={list} className="queue" aria-label="Queued prompts">
      {queue.map(({ promptId, text, steer, compact, attachments }) => (
        <li key={promptId} className="row" data-steer={steer}>
          <span className="hint" title={steer && !compact ? 'The model gets it at its next turn' : undefined}>
            {compact ? 'Next turn' : steer ? 'Steering' : 'Queued'}
          </span>
          <Attachments session={session} attachments={attachments} size="small" />
          <span className="grow truncate" title={text.slice(0, PREVIEW_CHARS)}>
            {text.slice(0, PREVIEW_CHARS)}
          </span>
          {running && !steer && (
            <Button look="quiet" title={STEER_HINT} onClick={() => change('prompt.steer', promptId)}>
              <CornerDownRight size={14} /> Steer
            </Button>
          )}
          <IconButton
            label={compact ? 'Cancel compaction' : 'Cancel queued prompt'}
            icon={X}
            onClick={() => change('prompt.cancel', promptId)}
          />
        </li>
      ))}
    </ul>
  )
}
