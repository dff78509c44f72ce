import type { SessionRow } from '../../shared/rail.ts'

/** A session that has no row yet is its own root. */
export function rootOf(rows: readonly SessionRow[], session: string): string {
  const parent = rows.find(({ id }) => id === session)?.parent
  return parent ? rootOf(rows, parent) : session
}

/** A session and its descendants. */
export function treeOf(rows: readonly SessionRow[], row: SessionRow): SessionRow[] {
  return [row, ...rows.filter(({ parent }) => parent === row.id).flatMap((child) => treeOf(rows, child))]
}
