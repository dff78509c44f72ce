import { attentionRows, type SessionRow } from '../../shared/rail.ts'

/** The session after the open one among those that need the user, going round at the end. */
export function nextAttention(rows: readonly SessionRow[], open: string | null): string | null {
  const ids = attentionRows(rows).map(({ id }) => id)
  return ids[(ids.indexOf(open ?? '') + 1) % ids.length] ?? null
}
