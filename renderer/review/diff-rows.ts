import type { LineComment } from '../../shared/review.ts'
import type { DiffLine } from '../code/parse-diff.ts'

const MAX_QUOTED_CHARS = 200

/** Side by side, a row has the old line and the new one, and either may be missing. Else it has one line. */
export interface DiffRow<Line extends DiffLine> {
  cells: (Line | null)[]
  /** The number that an unchanged line has in the old file. */
  oldNumber?: number
}

export function rowsOf<Line extends DiffLine>(lines: Line[], split: boolean): DiffRow<Line>[] {
  const rows: DiffRow<Line>[] = []
  let oldNumber = 0
  /** The first row whose removed line has no added one beside it. */
  let unpaired = 0
  for (const line of lines) {
    const { kind } = line
    if (kind === 'hunk') oldNumber = Number(/-(\d+)/.exec(line.text)?.[1])
    if (kind === 'hunk' && rows.length === 0) continue
    if (kind === 'same') rows.push({ cells: split ? [line, line] : [line], oldNumber })
    else if (!split || kind === 'hunk' || kind === 'remark') rows.push({ cells: [line] })
    else if (kind === 'removed') rows.push({ cells: [line, null] })
    else {
      const row = rows[unpaired]
      if (row?.cells[1] === null) rows[unpaired++] = { cells: [row.cells[0] ?? null, line] }
      else unpaired = rows.push({ cells: [null, line] })
    }
    if (kind === 'same' || kind === 'hunk') unpaired = rows.length
    if (kind === 'same' || kind === 'removed') oldNumber++
  }
  return rows
}

/** Where a comment on the line is fixed. */
export function anchorOf({ kind, number, text }: DiffLine): Pick<LineComment, 'removed' | 'line' | 'code'> {
  return {
    removed: kind === 'removed',
    line: number ?? 0,
    code: text.slice(0, MAX_QUOTED_CHARS).toWellFormed(),
  }
}

/** The row of a comment's line, which may have moved since. One whose line is gone stands at the nearest. */
export function rowOfComment(rows: DiffRow<DiffLine>[], comment: LineComment): number {
  let best = { row: 0, distance: Number.POSITIVE_INFINITY }
  for (const [row, { cells }] of rows.entries()) {
    for (const cell of cells) {
      if (!cell?.number) continue
      const same = (cell.kind === 'removed') === comment.removed && anchorOf(cell).code === comment.code
      const distance = Math.abs(cell.number - comment.line) + (same ? 0 : 2 ** 32)
      if (distance < best.distance) best = { row, distance }
    }
  }
  return best.row
}
