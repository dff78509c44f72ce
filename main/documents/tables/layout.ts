/** Finds the table in a grid: its header, and the rows around it that are no data. */
import type { Cell, Row } from './grid.ts'
import { isNumber } from './numbers.ts'

export interface Layout {
  names: string[]
  rows: Row[]
  notes: string[]
}

const MAX_TITLE_ROWS = 30
const SAMPLE_ROWS = 200

const filled = ({ cells }: Row): Cell[] => cells.filter((cell) => cell !== '')
const hasNumber = (row: Row | undefined): boolean => row?.cells.some(isNumber) ?? false
const isYear = (cell: Cell): boolean => /^(19|20)\d\d$/.test(`${cell}`)
const isHeaderLike = ({ cells }: Row): boolean => cells.every((cell) => !isNumber(cell) || isYear(cell))

function quoteRow(row: Row): string {
  const text = filled(row).join(', ').replace(/\s+/g, ' ')
  return `${row.number} ("${text.length > 50 ? `${text.slice(0, 49)}…` : text}")`
}

/** Such as `Row 3 ("Total, 12") and 2 more`. */
export function nameRows([first, ...more]: [Row, ...Row[]]): string {
  return `Row ${quoteRow(first)}${more.length > 0 ? ` and ${more.length} more` : ''}`
}

export function layoutOf(all: Row[]): Layout {
  const { start, header } = findHeader(all)
  const notes: string[] = []
  function leaveOut([first, ...more]: Row[], why: string): void {
    if (first) notes.push(`${nameRows([first, ...more])}: left out, ${why}.`)
  }
  leaveOut(all.slice(0, header ? start - 1 : start), 'as a title above the table')
  if (!header && all[start])
    notes.push(`Row ${quoteRow(all[start])} is taken as data, so the columns have no names.`)

  const repeats = ({ cells }: Row): boolean =>
    cells.length === header?.cells.length && cells.every((cell, index) => cell === header.cells[index])
  const body = all.slice(start)
  leaveOut(body.filter(repeats), 'as a repeat of the header')
  const rows = body.filter((row) => !repeats(row))
  const lastWide = rows.findLastIndex((row) => filled(row).length > 1 || hasNumber(row))
  const [last, next] = [rows[lastWide], rows[lastWide + 1]]
  if (last && next && next.number > last.number + 1)
    leaveOut(rows.splice(lastWide + 1), 'as a remark below the table')

  const named = header?.cells.length ?? 0
  const [long, ...longer] = header ? rows.filter(({ cells }) => cells.length > named) : []
  if (long)
    notes.push(
      `In doubt: ${nameRows([long, ...longer])}: more cells than the header. A separator inside a value may have shifted them.`,
    )
  const width = rows.reduce((most, { cells }) => Math.max(most, cells.length), named)
  return { names: namesOf(header?.cells ?? [], width), rows, notes }
}

function findHeader(rows: Row[]): { start: number; header: Row | undefined } {
  const widths = rows.slice(0, SAMPLE_ROWS).map((row) => filled(row).length)
  const wide = widths.filter((width) => width > 1)
  const frequency = (width: number): number => wide.filter((each) => each === width).length
  const usual = wide.toSorted((a, b) => frequency(b) - frequency(a) || b - a)[0] ?? 1
  const first = Math.max(
    0,
    widths.slice(0, MAX_TITLE_ROWS).findIndex((width) => width >= usual),
  )
  const top = rows[first]
  if (!top) return { start: 0, header: undefined }

  // Lines such as "Account, 1234" can be as wide as the table. Its header then follows a gap, or is wider.
  const later = rows.slice(0, MAX_TITLE_ROWS).findIndex((row, index) => {
    const before = rows[index - 1]
    if (index <= first || !before || hasNumber(row) || !hasNumber(rows[index + 1])) return false
    const width = filled(row).length
    if (usual === 1) return index - first < 4 && rows.slice(0, index).every(isHeaderLike)
    const apart = row.number > before.number + 1 && index - first < 8 && `${row.cells}` !== `${top.cells}`
    return width >= usual && (apart || rows.slice(0, index).every(({ cells }) => cells.length < width))
  })
  if (later >= 0) return { start: later + 1, header: rows[later] }
  // A header can have fewer cells than its rows.
  const above = rows[first - 1]
  if (above && hasNumber(top) && isHeaderLike(above) && (filled(above).length > 1 || above.cells[0] === ''))
    return { start: first, header: above }
  return isHeaderLike(top) ? { start: first + 1, header: top } : { start: first, header: undefined }
}

/** SQL takes no two names that differ only in case. */
export function uniqueName(wanted: string, taken: Set<string>): string {
  let name = wanted
  for (let copy = 2; taken.has(name.toLowerCase()); copy++) name = `${wanted}_${copy}`
  taken.add(name.toLowerCase())
  return name
}

function namesOf(header: Cell[], width: number): string[] {
  const taken = new Set<string>()
  return Array.from({ length: width }, (_, index) =>
    uniqueName(`${header[index] ?? ''}`.replace(/\s+/g, ' ').trim() || `column${index + 1}`, taken),
  )
}
