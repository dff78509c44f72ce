import { FoldVertical } from 'lucide-react'
import type { ReactNode } from 'react'
import type { TranscriptItem } from '../../shared/transcript.ts'
import { Fold } from '../ui/Fold.tsx'
import { formatCount } from '../ui/format.ts'

const AUTHORS = {
  model: 'The model wrote this summary, and goes on from it.',
  flotilla: 'The model gave no summary that fitted, so it goes on from this list.',
}

export function CompactionRow({
  item,
}: {
  item: Extract<TranscriptItem, { kind: 'compaction' }>
}): ReactNode {
  const { key, summary, by, manual, before, after } = item
  const head = (
    <>
      <span className="tool-name">Compacted</span>{' '}
      <span className="fold-subject truncate">summary by {by === 'model' ? 'the model' : 'Flotilla'}</span>{' '}
      <span className="tool-end">
        {formatCount(before)} → {formatCount(after)} tokens
      </span>
    </>
  )
  return (
    <Fold id={key} icon={<FoldVertical size={14} />} head={head}>
      <p className="hint compaction-note">
        {manual ? 'You asked for it.' : 'The context was full.'} {AUTHORS[by]}
      </p>
      <p className="aside-text">{summary}</p>
    </Fold>
  )
}
