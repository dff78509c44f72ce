/** Where keys and commands lead among the rail's entries. */
import type { RailEntry } from './entries.ts'

/** The session after or before the open one, going round at the ends. */
export function neighbour(entries: RailEntry[], open: string | null, direction: 1 | -1): string | null {
  const ids = entries.filter((entry) => entry.kind === 'session').map((entry) => entry.key)
  const index = open === null ? -1 : ids.indexOf(open)
  if (index < 0) return ids.at(direction === 1 ? 0 : -1) ?? null
  return ids.at((index + direction) % ids.length) ?? null
}

export function isFocusable(entry: RailEntry): boolean {
  return entry.kind !== 'group' || entry.fold !== null
}

/** The entry that a key moves the focus to, or undefined when the key moves nothing. */
export function entryAfterKey(entries: RailEntry[], from: number, key: string): RailEntry | undefined {
  if (key === 'Home') return entries.find(isFocusable)
  if (key === 'End') return entries.findLast(isFocusable)
  if (key === 'ArrowDown') return entries.find((entry, index) => index > from && isFocusable(entry))
  if (key === 'ArrowUp') return entries.findLast((entry, index) => index < from && isFocusable(entry))
  const current = entries[from]
  if (key !== 'ArrowLeft' || !current) return undefined
  const outer = entries.findLast((entry, index) => index < from && levelOf(entry) < levelOf(current))
  return outer && isFocusable(outer) ? outer : undefined
}

function levelOf(entry: RailEntry): number {
  if (entry.kind === 'session') return entry.depth
  return entry.kind === 'project' ? 0 : -1
}
