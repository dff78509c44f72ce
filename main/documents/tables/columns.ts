/** Gives each column its type, and says where that took a guess. */
import type { TableValue } from '../../../shared/documents.ts'
import type { Cell, Decimal, Row } from './grid.ts'
import { currencyOf, isNumber, numberOf } from './numbers.ts'

export interface Column {
  name: string
  type: 'number' | 'date' | 'text'
  /** One for each row. */
  values: TableValue[]
  /** Told with every result that uses the column. */
  notes: string[]
}

export interface Decimals {
  /** What the call asked for. */
  given?: Decimal
  /** What the file's separator suggests. */
  likely: Decimal
}

const MISSING = /^(?:[-–—]|n\/?a|#n\/a|null|none|nan|\\N)$/i
const ISO_DATE = /^\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d.*)?$/
const DATE = /^(\d{1,2}|\d{4})([./-])(\d{1,2})\2(\d{4}|\d{1,2})( \d\d:\d\d(?::\d\d)?)?$/
const DATE_LIKE = /^\d{1,4}[./ -]+(?:\d{1,2}|\p{L}{3,9})[./ ,-]+\d{2,4}\b|^\p{L}{3,9}\.? \d{1,2},? \d{4}/u

const other = (decimal: Decimal): Decimal => (decimal === '.' ? ',' : '.')
const isPresent = (cell: Cell): boolean => cell !== '' && !MISSING.test(`${cell}`)
const shorten = (cell: Cell | undefined): string => `"${`${cell}`.slice(0, 40)}"`

export function columnsOf(names: string[], rows: Row[], decimals: Decimals): Column[] {
  const all = names.map((_, index) => rows.map(({ cells }) => cells[index] ?? ''))
  const shown = all.map((cells) => (isNumeric(cells) ? markShownBy(cells) : null))
  const marks = new Set(shown.filter(Boolean))
  const fileMark = marks.size === 1 ? [...marks][0] : null
  return all.map((cells, index) => {
    const name = names[index] ?? ''
    const at = (row: number): string => `${shorten(cells[row])} in row ${rows[row]?.number}`
    if (shown[index] === null) return { name, ...textColumn(name, cells, at) }
    const decimal = shown[index] ?? decimals.given ?? fileMark ?? decimals.likely
    const sure = shown[index] !== undefined || decimals.given !== undefined || fileMark === decimals.likely
    return { name, ...numberColumn(name, cells, decimal, sure, at) }
  })
}

function isNumeric(cells: Cell[]): boolean {
  const present = cells.filter(isPresent)
  // As numbers, 01234 and 1234 would be the same code.
  if (present.some((cell) => typeof cell === 'string' && /^(0\d+|\d{16,})$/.test(cell))) return false
  return present.length > 0 && present.filter(isNumber).length * 2 >= present.length
}

/** The decimal mark that more of the cells need. Undefined where none needs either. */
function markShownBy(cells: Cell[]): Decimal | undefined {
  const needing = (mark: Decimal): number =>
    cells.filter((cell) => numberOf(cell, mark) !== null && numberOf(cell, other(mark)) === null).length
  const [point, comma] = [needing('.'), needing(',')]
  if (point + comma === 0) return undefined
  return point >= comma ? '.' : ','
}

function numberColumn(
  name: string,
  cells: Cell[],
  decimal: Decimal,
  sure: boolean,
  at: (row: number) => string,
): Omit<Column, 'name'> {
  const notes: string[] = []
  const values = cells.map((cell) => (isPresent(cell) ? (numberOf(cell, decimal) ?? cell) : null))
  const twofold = sure
    ? -1
    : cells.findIndex(
        (cell, row) => typeof values[row] === 'number' && numberOf(cell, other(decimal)) !== values[row],
      )
  if (twofold >= 0)
    notes.push(
      `In doubt: in ${name}, ${at(twofold)} was read as ${values[twofold]}, but may mean ${numberOf(cells[twofold] ?? '', other(decimal))}. decimal: "${other(decimal)}" reads it so.`,
    )
  const strays = values.flatMap((value, row) => (typeof value === 'string' ? row : []))
  if (strays[0] !== undefined)
    notes.push(
      `In doubt: in ${name}, ${at(strays[0])}${strays.length > 1 ? ` and ${strays.length - 1} more` : ''} could not be read as a number, so sums and comparisons may be wrong.`,
    )
  const missing = cells.findIndex((cell) => cell !== '' && !isPresent(cell))
  if (missing >= 0) notes.push(`In ${name}, ${at(missing)} is NULL, as is any cell like it.`)
  const currencies = new Set(cells.map(currencyOf).filter(Boolean))
  if (currencies.size > 1) notes.push(`In doubt: ${name} mixes currencies (${[...currencies].join(', ')}).`)
  const percent = cells.findIndex((cell, row) => typeof values[row] === 'number' && `${cell}`.endsWith('%'))
  if (percent >= 0) notes.push(`In ${name}, ${at(percent)} is ${values[percent]}.`)
  return { type: 'number', values, notes }
}

function textColumn(name: string, cells: Cell[], at: (row: number) => string): Omit<Column, 'name'> {
  const texts = cells.map((cell) => (cell === '' ? null : `${cell}`))
  const present = texts.filter((text) => text !== null && isPresent(text))
  const first = texts.findIndex((text) => text !== null && DATE_LIKE.test(text))
  if (first < 0) return { type: 'text', values: texts, notes: [] }
  const readings = [true, false]
    .map((dayFirst) => texts.map((text) => (text === null ? null : isoDate(text, dayFirst))))
    .filter((dates) => dates.filter(Boolean).length === present.length)
  const [dates, otherwise = dates] = readings
  if (dates?.every((date, row) => date === otherwise?.[row]))
    return { type: 'date', values: dates, notes: [] }
  const why = dates
    ? 'may have the day or the month first'
    : 'is among values that are not all dates of one form'
  const mostly = texts.filter((text) => text !== null && DATE_LIKE.test(text)).length * 2 >= present.length
  const note = `In doubt: in ${name}, ${at(first)} ${why}. The column is text, and does not sort or compare by date.`
  return { type: 'text', values: texts, notes: mostly ? [note] : [] }
}

function isoDate(text: string, dayFirst: boolean): string | null {
  if (ISO_DATE.test(text)) return text
  const [, a = '', mark, b = '', c = '', time = ''] = DATE.exec(text) ?? []
  // Nobody who writes dates with dots puts the month first.
  const [year, month, day] = a.length === 4 ? [a, b, c] : dayFirst || mark === '.' ? [c, b, a] : [c, a, b]
  if (year.length !== 4 || !(+month >= 1 && +month <= 12 && +day >= 1 && +day <= 31)) return null
  return `${year}-${month.padStart(2, '0')}-${day.padStart(2, '0')}${time}`
}
