/** What the palette lists for a query. */
import type { SearchHit } from '../../shared/commands.ts'
import { attentionRows, type SessionRow } from '../../shared/rail.ts'
import type { WindowCommand } from '../ui/command.ts'

export type Result =
  | { section: 'Commands'; command: WindowCommand }
  | { section: 'Sessions'; row: SessionRow }
  | { section: 'Messages'; row: SessionRow; hit: SearchHit }

const MAX_SESSIONS = 12
const MAX_SUGGESTED = 5

export function resultsFor(
  query: string,
  commands: WindowCommand[],
  rows: readonly SessionRow[],
  hits: SearchHit[],
): Result[] {
  const blank = query.trim() === ''
  const newest = rows.toReversed()
  const sessions = blank
    ? [...new Set([...attentionRows(rows), ...newest.filter((row) => !row.archived && !row.parent)])]
    : matching(query, newest, (row) => row.title)
  const byId = new Map(rows.map((row) => [row.id, row]))
  const commandResults = matching(query, commands, ({ label, slash }) => `${label} /${slash ?? ''}`).map(
    (command): Result => ({ section: 'Commands', command }),
  )
  const sessionResults = sessions
    .slice(0, blank ? MAX_SUGGESTED : MAX_SESSIONS)
    .map((row): Result => ({ section: 'Sessions', row }))
  // With nothing typed, a stray Enter opens a session and does not stop a task.
  if (blank) return [...sessionResults, ...commandResults]
  return [
    ...commandResults,
    ...sessionResults,
    ...hits.flatMap((hit): Result[] => {
      const row = byId.get(hit.session)
      return row ? [{ section: 'Messages', row, hit }] : []
    }),
  ]
}

/** The items whose text holds every word, whatever the case and accents. Those that begin with the query go first. */
function matching<Item>(query: string, items: readonly Item[], textOf: (item: Item) => string): Item[] {
  const wanted = plain(query).trim()
  const words = wanted.split(/\s+/)
  const { first = [], rest = [] } = Object.groupBy(items, (item) => {
    const text = plain(textOf(item))
    if (text.startsWith(wanted)) return 'first'
    return words.every((word) => text.includes(word)) ? 'rest' : 'none'
  })
  return [...first, ...rest]
}

function plain(text: string): string {
  return text
    .normalize('NFD')
    .replace(/[\u0300-\u036f]/g, '')
    .toLowerCase()
}
