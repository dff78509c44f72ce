import { ScanText } from 'lucide-react'
import type { ReactNode } from 'react'
import type { TranscriptItem } from '../../shared/transcript.ts'
import { Fold } from '../ui/Fold.tsx'

export function ReadingRow({ item }: { item: Extract<TranscriptItem, { kind: 'reading' }> }): ReactNode {
  const { key, name, by, text } = item
  const head = (
    <>
      <span>What the model was given</span> <span className="fold-subject truncate">{name}</span>{' '}
      <span className="tool-end">{by.join(' · ') || 'not read'}</span>
    </>
  )
  return (
    <Fold id={key} icon={<ScanText size={14} />} head={head}>
      <p className="aside-text">{text}</p>
    </Fold>
  )
}
