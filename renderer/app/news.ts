import { MARK_LABELS, needsUser, type SessionRow } from '../../shared/rail.ts'

/** What a change of the rows tells somebody who cannot see the rail. Empty when it is nothing. */
export function newsOf(
  before: readonly SessionRow[],
  rows: readonly SessionRow[],
  open: string | null,
): string {
  let earlier: Map<string, SessionRow> | undefined
  const news: string[] = []
  for (const [index, row] of rows.entries()) {
    if (row === before[index]) continue
    earlier ??= new Map(before.map((old) => [old.id, old]))
    const old = earlier.get(row.id)
    if (!old) continue
    const detail = row.detail ? `: ${row.detail}` : ''
    // The open session earns no mark, and its composer announces its asks.
    if (row.id === open) {
      if (old.inTask && !row.inTask) news.push(`The task has ended${detail}.`)
    } else if (row.parent === null && row.mark !== old.mark && (needsUser(row.mark) || row.mark === 'unseen'))
      news.push(`${row.title}. ${MARK_LABELS[row.mark]}${detail}.`)
  }
  return news.join(' ')
}
