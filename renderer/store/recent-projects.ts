import type { SessionRow } from '../../shared/rail.ts'

const MAX_RECENT = 6

/** The projects of the latest sessions, newest first. */
export function recentProjects(rows: readonly SessionRow[]): string[] {
  return [...new Set(rows.flatMap((row) => (row.parent === null && row.project) || []).reverse())].slice(
    0,
    MAX_RECENT,
  )
}
