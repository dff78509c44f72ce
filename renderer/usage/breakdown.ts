/** Sums the days' records into what the usage view draws. */
import type { DayUsage } from '../../shared/usage.ts'
import { projectNames } from '../ui/paths.ts'

export type Grouping = 'day' | 'model' | 'project'
export type Sums = Pick<DayUsage, 'calls' | 'input' | 'cached' | 'output' | 'spent'>

export interface Line extends Sums {
  key: string
  label: string
  /** Its colour in the chart, where the lines are the chart's parts. */
  series: number | null
}

export interface Series {
  series: number
  label: string
  /** One figure for each day. */
  tokens: number[]
}

export interface Breakdown {
  lines: Line[]
  parts: Series[]
}

/** The groups after this many share the grey of series 0. */
const COLOURS = 4

export function sumOf(rows: readonly Sums[]): Sums {
  const sum = (part: keyof Sums): number => rows.reduce((total, row) => total + row[part], 0)
  return {
    calls: sum('calls'),
    input: sum('input'),
    cached: sum('cached'),
    output: sum('output'),
    spent: sum('spent'),
  }
}

export function formatDay(day: string): string {
  return new Date(day).toLocaleDateString('en-US', { month: 'short', day: 'numeric', timeZone: 'UTC' })
}

/** Days come newest first, and the other groups largest first. A day's parts add up to its spend. */
export function breakdown(days: string[], rows: DayUsage[], by: Grouping): Breakdown {
  const names = projectNames(rows.flatMap(({ project }) => project ?? []))
  const keyOf = (row: DayUsage): string => row[by] ?? ''
  const labelOf = (key: string): string =>
    by === 'day' ? formatDay(key) : by === 'model' ? key : (names.get(key) ?? 'Chats')
  const groups = [...Map.groupBy(rows, keyOf)].map(([key, own]) => ({
    key,
    label: labelOf(key),
    ...sumOf(own),
  }))
  const byDay = Map.groupBy(rows, ({ day }) => day)
  const part = (series: number, label: string, count: (row: DayUsage) => number): Series => ({
    series,
    label,
    tokens: days.map((day) => (byDay.get(day) ?? []).reduce((sum, row) => sum + count(row), 0)),
  })
  const drawn = (parts: Series[]): Series[] => parts.filter(({ tokens }) => tokens.some(Boolean))

  if (by === 'day')
    return {
      lines: groups.sort((a, b) => b.key.localeCompare(a.key)).map((line) => ({ ...line, series: null })),
      parts: drawn([
        part(0, 'Kept', ({ cached }) => cached),
        part(1, 'Evaluated', ({ input, cached }) => input - cached),
        part(2, 'Output', ({ output }) => output),
        part(4, 'Estimated', ({ spent, input, output }) => spent - input - output),
      ]),
    }
  const lines = groups
    .sort((a, b) => b.spent - a.spent)
    .map((line, index) => ({ ...line, series: index < COLOURS ? index + 1 : 0 }))
  const named = lines.slice(0, COLOURS)
  return {
    lines,
    parts: drawn([
      ...named.map(({ key, series, label }) =>
        part(series, label, (row) => (keyOf(row) === key ? row.spent : 0)),
      ),
      part(0, 'Others', (row) => (named.some(({ key }) => key === keyOf(row)) ? 0 : row.spent)),
    ]),
  }
}
