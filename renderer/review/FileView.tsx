import {
  ArrowLeft,
  ChevronDown,
  ChevronUp,
  Columns2,
  FolderOpen,
  SquareArrowOutUpRight,
  Undo2,
} from 'lucide-react'
import { type ReactNode, useCallback, useRef } from 'react'
import type { ChangedFile } from '../../shared/review.ts'
import { act } from '../store/actions.ts'
import { useAnswer } from '../store/use-answer.ts'
import { Button, IconButton } from '../ui/Button.tsx'
import { ErrorText } from '../ui/ErrorText.tsx'
import { once } from '../ui/once.ts'
import { PageSpinner } from '../ui/Spinner.tsx'
import { DiffView } from './DiffView.tsx'
import { FileName, LineCounts } from './FileName.tsx'
import { setSplit, useReview } from './review-store.ts'
import { BUSY_HINT, takeBack, useBusy } from './take-back.ts'

const UNSURE = 'You or another session may have made this change, while a command of this one ran.'

interface Props {
  session: string
  file: ChangedFile
  /** Its place among the files, and how many there are. */
  place: [index: number, count: number]
  onStep(step: 1 | -1): void
  onClose(): void
}

export function FileView({ session, file, place: [index, count], onStep, onClose }: Props): ReactNode {
  const { path, text, status, remark, unsure } = file
  const split = useReview((state) => state.split)
  const busy = useBusy(session)
  const line = useRef(1)
  const onLine = useCallback((number: number) => {
    line.current = number
  }, [])

  return (
    <section className="diff-pane" aria-label="Diff">
      <div className="diff-head row">
        <IconButton label="Back to the transcript" icon={ArrowLeft} onClick={onClose} />
        <h3 className="row grow">
          <FileName path={path} />
          <LineCounts {...file} />
        </h3>
        <span className="hint">
          {index + 1} of {count}
        </span>
        <IconButton
          label="Previous file"
          title="Previous file ([)"
          icon={ChevronUp}
          onClick={() => onStep(-1)}
        />
        <IconButton label="Next file" title="Next file (])" icon={ChevronDown} onClick={() => onStep(1)} />
        <IconButton
          label="Side by side"
          icon={Columns2}
          aria-pressed={split}
          onClick={() => setSplit(!split)}
        />
        <IconButton
          label={text ? 'Open in the editor' : 'Show in its folder'}
          icon={text ? SquareArrowOutUpRight : FolderOpen}
          disabled={status === 'deleted'}
          onClick={() => void act({ type: 'review.open', session, path, line: text ? line.current : 1 })}
        />
        <Button
          disabled={busy}
          title={busy ? BUSY_HINT : 'Take back this session’s changes to the file'}
          onClick={once(() => void takeBack(session, { kind: 'file', path }))}
        >
          <Undo2 size={14} /> Revert
        </Button>
      </div>
      {unsure && <p className="changes-notice">{UNSURE}</p>}
      {remark && text && <p className="diff-remark hint">{remark}</p>}
      <Body key={path} session={session} file={file} split={split && status === 'changed'} onLine={onLine} />
    </section>
  )
}

interface BodyProps extends Pick<Props, 'session' | 'file'> {
  split: boolean
  onLine(line: number): void
}

function Body({ session, file, split, onLine }: BodyProps): ReactNode {
  const { path, revision, text, remark, status } = file
  const reply = useAnswer({ type: 'review.diff', session, path }, revision)
  if (reply === null) return <PageSpinner label="Comparing" />
  if (reply.ok && reply.value)
    return <DiffView session={session} path={path} patch={reply.value} split={split} onLine={onLine} />
  const plain = status === 'changed' ? 'No lines change.' : 'An empty file.'
  return (
    <div className="changes-empty" tabIndex={-1} ref={takeLostFocus}>
      {reply.ok ? <p>{text ? plain : `${remark}.`}</p> : <ErrorText error={reply.error.message} />}
    </div>
  )
}

/** The keys that go to the next file, and Escape, need the focus somewhere in the tab. */
function takeLostFocus(element: HTMLElement | null): void {
  if (!document.activeElement?.closest('.changes-list, .diff-head')?.checkVisibility()) element?.focus()
}
