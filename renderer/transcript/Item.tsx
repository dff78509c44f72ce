import { Brain, Info, Repeat, TriangleAlert } from 'lucide-react'
import { memo, type ReactNode } from 'react'
import { ONLY_TEXT } from '../../shared/vision.ts'
import { GivenRow } from '../extensions/GivenRow.tsx'
import { HookRow } from '../hooks/HookRow.tsx'
import { UserNote } from '../reminders/UserNote.tsx'
import { RewindRow } from '../review/RewindRow.tsx'
import { CopyButton } from '../ui/CopyButton.tsx'
import { Fold, PREVIEW_CHARS } from '../ui/Fold.tsx'
import { formatDuration } from '../ui/format.ts'
import { Part } from '../ui/Part.tsx'
import { ImageSettingsButton } from '../vision/ImageSettingsButton.tsx'
import { ReadingRow } from '../vision/ReadingRow.tsx'
import { Actions, ForkButton, RetryButton } from './Actions.tsx'
import { CheckRow } from './CheckRow.tsx'
import { CompactionRow } from './CompactionRow.tsx'
import { FreshStart } from './FreshStart.tsx'
import { MarkdownPieces } from './Markdown.tsx'
import { OutcomeRow } from './OutcomeRow.tsx'
import { Prompt } from './Prompt.tsx'
import { Report } from './Report.tsx'
import type { Row } from './rows.ts'
import { ToolRow } from './ToolRow.tsx'

interface Props {
  session: string
  row: Row
  /** Set on the last item: whether its task still runs. */
  tail: 'live' | 'ended' | null
  /** Whether it belongs to a conversation before the last fresh start. */
  earlier: boolean
  /** Whether it is the last word before a prompt or the transcript's end. */
  closing: boolean
  flash: boolean
}

export const Item = memo(function Item(props: Props): ReactNode {
  const { item, first, last } = props.row
  return (
    <div
      className="item"
      data-kind={item.kind}
      data-flash={props.flash || undefined}
      data-continued={!first || undefined}
      data-continues={!last || undefined}
    >
      <Part name="This part of the transcript" of={item}>
        <Body {...props} />
      </Part>
    </div>
  )
})

function Body({ session, row, tail, earlier, closing }: Props): ReactNode {
  const { item } = row
  switch (item.kind) {
    case 'prompt':
      return <Prompt session={session} item={item} editable={!earlier} />
    case 'user-note':
      return <UserNote text={item.text} />
    case 'report':
      return <Report session={session} item={item} />
    case 'rewind':
      return <RewindRow session={session} item={item} earlier={earlier} />
    case 'fresh-start':
      return <FreshStart id={item.key} at={item.at} folds={!earlier} />
    case 'text':
      return (
        <>
          <article aria-label="Agent">
            <MarkdownPieces pieces={row.pieces} urgent={row.first || row.last} />
          </article>
          {row.last && !item.streaming && (
            <Actions place={closing || !row.first ? 'below' : 'corner'} always={tail === 'ended'}>
              <CopyButton label="Copy answer" text={item.text} />
              {tail === 'ended' && <RetryButton session={session} />}
              <ForkButton session={session} messageId={item.messageId} />
            </Actions>
          )}
        </>
      )
    case 'thought': {
      const live = item.streaming && tail === 'live'
      const done = item.ms === null ? 'Thought' : `Thought for ${formatDuration(item.ms)}`
      return (
        <Fold id={item.key} icon={<Brain size={14} />} head={<span>{live ? 'Thinking…' : done}</span>}>
          <p className="aside-text">{item.text.trim()}</p>
        </Fold>
      )
    }
    case 'note': {
      if (item.given) return <GivenRow id={item.key} given={item.given} text={item.text} />
      const head = (
        <>
          <span>{item.keepWorking ? 'Keep working' : 'Note to the model'}</span>{' '}
          <span className="fold-subject truncate">{item.text.slice(0, PREVIEW_CHARS)}</span>
        </>
      )
      return (
        <Fold id={item.key} icon={item.keepWorking ? <Repeat size={14} /> : <Info size={14} />} head={head}>
          <p className="aside-text">{item.text}</p>
        </Fold>
      )
    }
    case 'reading':
      return <ReadingRow item={item} />
    case 'notice':
      return (
        <p className="engine-notice" role="note">
          <TriangleAlert size={14} /> {item.text}
          {item.text.startsWith(ONLY_TEXT) && <ImageSettingsButton />}
        </p>
      )
    case 'tool':
      return <ToolRow session={session} item={item} />
    case 'hook':
      return <HookRow item={item} />
    case 'check':
      return <CheckRow item={item} />
    case 'compaction':
      return <CompactionRow item={item} />
    case 'outcome':
      return <OutcomeRow session={session} outcome={item.outcome} latest={tail === 'ended'} />
  }
}
