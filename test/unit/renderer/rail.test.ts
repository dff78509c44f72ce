import { expect, test } from 'vitest'
import { nextAttention } from '../../../renderer/rail-order/attention.ts'
import { type RailEntry, type RailView, railEntries } from '../../../renderer/rail-order/entries.ts'
import { entryAfterKey, neighbour } from '../../../renderer/rail-order/moves.ts'
import { recentProjects } from '../../../renderer/store/recent-projects.ts'
import type { Mark, SessionRow } from '../../../shared/rail.ts'

function row(
  id: string,
  project: string | null,
  mark: Mark = 'idle',
  more: Partial<SessionRow> = {},
): SessionRow {
  const flags = { busy: false, inTask: false, pinned: false, archived: false, scratch: false }
  return {
    id,
    title: id,
    project,
    parent: null,
    kind: 'work',
    mode: 'auto',
    mark,
    detail: null,
    createdAt: 0,
    ...flags,
    ...more,
  }
}

function layOut(rows: SessionRow[], toggled: string[] = [], view: Partial<RailView> = {}): RailEntry[] {
  return railEntries(rows, { toggled: new Set(toggled), open: null, ...view })
}

const ROWS = [row('a', '/shop'), row('b', '/notes', 'failed'), row('c', '/api'), row('d', '/shop', 'unseen')]
const ENTRIES = layOut(ROWS)
const keys = (...args: Parameters<typeof layOut>): string[] => layOut(...args).map((entry) => entry.key)

test('sessions that need the user come first, and the rest stand under their projects', () => {
  expect(keys(ROWS)).toEqual([
    'group:Needs you',
    'b',
    'group:Active',
    'project:Active:/api',
    'c',
    'project:Active:/shop',
    'a',
    'd',
  ])
  expect(keys([])).toEqual([])
})

test('activity moves no row, and a new session goes last in its project', () => {
  expect(keys(ROWS.with(0, row('a', '/shop', 'running')))).toEqual(keys(ROWS))
  expect(keys([...ROWS, row('e', '/shop')])).toEqual([...keys(ROWS), 'e'])
})

test('a folded project shows its strongest mark in place of its rows', () => {
  expect(layOut(ROWS, ['project:Active:/shop']).at(-1)).toMatchObject({
    kind: 'project',
    fold: { count: 2, sign: 'unseen' },
  })
})

test('projects with one name are told apart by their parents', () => {
  const entries = layOut([row('a', '/work/app'), row('b', '/play/app')])
  expect(entries.flatMap((entry) => (entry.kind === 'project' ? [entry.name] : []))).toEqual([
    'play/app',
    'work/app',
  ])
})

test('next and previous follow the rail and go round at its ends', () => {
  expect([null, 'b', 'd'].map((open) => neighbour(ENTRIES, open, 1))).toEqual(['b', 'c', 'b'])
  expect([null, 'b', 'a'].map((open) => neighbour(ENTRIES, open, -1))).toEqual(['d', 'd', 'c'])
  expect(neighbour([], null, 1)).toBeNull()
})

test('the arrow keys pass over group headings', () => {
  expect(entryAfterKey(ENTRIES, 1, 'ArrowDown')?.key).toBe('project:Active:/api')
  expect(entryAfterKey(ENTRIES, 1, 'ArrowUp')).toBeUndefined()
})

test('recent projects come newest first, each once', () => {
  expect(recentProjects(ROWS)).toEqual(['/shop', '/api', '/notes'])
})

test('asleep and archived sessions fold away, but a pinned or an open one stays', () => {
  const rows = [
    row('a', '/shop'),
    row('b', '/shop', 'asleep'),
    row('c', '/shop', 'asleep', { pinned: true }),
    row('d', null, 'idle', { archived: true }),
  ]
  const active = ['group:Active', 'project:Active:/shop', 'c']
  expect(keys(rows)).toEqual([...active, 'a', 'group:Asleep', 'group:Archived'])
  expect(keys(rows, ['project:Active:/shop', 'group:Archived'], { open: 'b' })).toEqual([
    ...active,
    'group:Asleep',
    'b',
    'group:Archived',
    'project:Archived:',
    'd',
  ])
})

test('a mark that waits for the user brings a session out of the archive', () => {
  const group = (mark: Mark): string | undefined => keys([row('a', '/shop', mark, { archived: true })])[0]
  expect((['failed', 'needs-you', 'unseen', 'running'] as const).map(group)).toEqual([
    'group:Needs you',
    'group:Needs you',
    'group:Active',
    'group:Archived',
  ])
})

test('a tree stands where its most urgent member belongs, and a folded parent shows what it hides', () => {
  const rows = [
    row('a', '/shop', 'asleep'),
    row('b', '/shop', 'idle', { parent: 'a' }),
    row('c', '/shop', 'failed', { parent: 'b' }),
  ]
  expect(layOut(rows)).toMatchObject([
    { key: 'group:Needs you', count: 1 },
    { depth: 0 },
    { depth: 1 },
    { key: 'c', depth: 2 },
  ])
  expect(layOut(rows, ['a']).at(-1)).toMatchObject({ key: 'a', fold: { folded: true, sign: 'failed' } })
  expect(entryAfterKey(layOut(rows), 3, 'ArrowLeft')?.key).toBe('b')
  expect(keys(rows.slice(2))).toEqual(['group:Needs you', 'c'])
})

test('while the layout is held, marks change and no row moves or appears', () => {
  const held = new Map(ROWS.map((each) => [each.id, each]))
  const later = [...ROWS.with(1, row('b', '/notes')), row('e', '/api')]
  expect(keys(later, [], { held })).toEqual(keys(ROWS))
  expect(layOut(later, [], { held })[1]).toMatchObject({ row: { mark: 'idle' } })
})

test('the next session that needs the user is the one after the open one, most urgent first', () => {
  expect([null, 'a', 'b', 'd'].map((open) => nextAttention(ROWS, open))).toEqual(['b', 'b', 'd', 'b'])
  expect(nextAttention([row('a', '/shop')], 'a')).toBeNull()
})
