/** Sessions with their descendants, and the group of the rail that each such tree belongs in. */
import { type Mark, needsUser, type SessionRow, strongestMark } from '../../shared/rail.ts'

export const GROUPS = ['Needs you', 'Active', 'Asleep', 'Archived'] as const
export type Group = (typeof GROUPS)[number]

export interface Tree {
  row: SessionRow
  children: Tree[]
  /** The row and all its descendants. */
  members: SessionRow[]
}

/** Keeps the order of `rows`. A child whose parent is missing stands as a root, so that it is never lost. */
export function treesOf(rows: readonly SessionRow[]): Tree[] {
  const ids = new Set(rows.map(({ id }) => id))
  const byParent = Map.groupBy(rows, ({ parent }) => (parent !== null && ids.has(parent) ? parent : null))
  function grow(row: SessionRow): Tree {
    const children = (byParent.get(row.id) ?? []).map(grow)
    return { row, children, members: [row, ...children.flatMap(({ members }) => members)] }
  }
  return (byParent.get(null) ?? []).map(grow)
}

/** A tree goes where its most urgent member would. What waits for the user is never put away. */
export function groupOf({ row, members }: Tree, markOf: (row: SessionRow) => Mark): Group {
  const mark = strongestMark(members.map(markOf))
  if (needsUser(mark)) return 'Needs you'
  if (mark === 'unseen') return 'Active'
  if (row.archived) return 'Archived'
  return mark === 'asleep' && !row.pinned ? 'Asleep' : 'Active'
}
