import '../ui/output.css'
import { DiffCode, withBlocks } from './DiffCode.tsx'
import './diff.css'
import { type ReactNode, useMemo, useState } from 'react'
import type { FileDiff } from '../../shared/messages.ts'
import { Button } from '../ui/Button.tsx'
import { plural } from '../ui/format.ts'
import { ScrollBox } from '../ui/ScrollBox.tsx'
import { type DiffLine, parseDiff } from './parse-diff.ts'

const FIRST_LINES = 400
export const SIGNS: Partial<Record<DiffLine['kind'], string>> = { added: '+', removed: '−', hunk: '⋯' }

export function Diff({ diff }: { diff: FileDiff }): ReactNode {
  const lines = useMemo(
    () => withBlocks(withoutFirstHeader(parseDiff(diff.patch)), diff.path),
    [diff.patch, diff.path],
  )
  const [limit, setLimit] = useState(FIRST_LINES)
  return (
    <ScrollBox className="output diff" label={`Changes to ${diff.path}`}>
      {lines.length === 0 && <pre>{diff.created ? 'An empty file.' : 'No lines change.'}</pre>}
      {lines.slice(0, limit).map((line, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a diff's lines never move
        <div key={index} className="diff-line" data-kind={line.kind}>
          <span className="diff-number">{line.number}</span>
          <span className="diff-sign">{SIGNS[line.kind]}</span>
          {line.kind !== 'hunk' && <DiffCode line={line} />}
        </div>
      ))}
      {lines.length > limit && (
        <Button look="quiet" onClick={() => setLimit(limit * 4)}>
          Show more ({plural(lines.length - limit, 'line')} left)
        </Button>
      )}
    </ScrollBox>
  )
}

/** Lines carry their own numbers, so a hunk's header only marks the gap since the hunk before. */
function withoutFirstHeader(lines: DiffLine[]): DiffLine[] {
  return lines[0]?.kind === 'hunk' ? lines.slice(1) : lines
}

export function DiffStat({ diff }: { diff: FileDiff }): ReactNode {
  return (
    <span className="diff-stat">
      {diff.created && <span>new</span>} <span className="diff-added">+{diff.added}</span>{' '}
      {!diff.created && <span className="diff-removed">−{diff.removed}</span>}
    </span>
  )
}
