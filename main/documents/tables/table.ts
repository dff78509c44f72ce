import { refuse } from '../recognise.ts'
import { type Column, columnsOf } from './columns.ts'
import { type Decimal, type Grid, MAX_CELLS, type Row, TOO_MANY_CELLS } from './grid.ts'
import { layoutOf, nameRows } from './layout.ts'

export interface Table {
  name: string
  columns: Column[]
  length: number
  /** Told with every result that uses the table. */
  notes: string[]
}

const MAX_COLUMNS = 1000
const TOTAL_WORD =
  /^(?:grand |sub-? ?)?(?:totals?|totale|totaal|totalt|sum|suma|summa|summe|somme|gesamt(?:summe)?|zwischensumme|razem|итого|всего|合計|合计|总计)(?![\p{L}\d])|\s(?:sub)?total:?$/iu
/** Totals of rounded figures are off by a cent or so. */
const TOLERANCE = 0.0151

export function tableOf(file: string, grid: Grid, given?: Decimal): Table {
  const { names, rows, notes } = layoutOf(grid.rows)
  if (names.length > MAX_COLUMNS)
    refuse(file, `has ${names.length} columns, over the limit of ${MAX_COLUMNS}.`)
  if (names.length * rows.length > MAX_CELLS) refuse(file, TOO_MANY_CELLS)
  const read = (some: Row[]): Column[] => columnsOf(names, some, { given, likely: grid.decimal ?? '.' })
  const whole = read(rows)
  const { totals, doubts } = findTotals(rows, whole)
  const [total, ...moreTotals] = totals
  if (total) notes.push(`${nameRows([total, ...moreTotals])}: left out, as a total of other rows.`)
  const data = rows.filter((row) => !totals.has(row))
  // A total's label is no stray in a column of numbers or dates, so the types are worked out without it.
  const columns = (total ? read(data) : whole).filter(
    ({ name, values }) => !/^column\d+$/.test(name) || values.some((value) => value !== null),
  )
  return { name: grid.name, columns, length: data.length, notes: [...notes, ...doubts.slice(0, 3)] }
}

/** A total would count every amount twice. But a firm can be called Total, so the figures have to bear it out. */
function findTotals(rows: Row[], columns: Column[]): { totals: Set<Row>; doubts: string[] } {
  const sums = columns
    .filter(({ type }) => type === 'number')
    .map(({ values }) => ({
      values,
      all: 0,
      group: 0,
      rest: values.reduce<number>((sum, value) => sum + amount(value), 0),
    }))
  const totals = new Set<Row>()
  const doubts: string[] = []
  const lastFigures = rows.findLastIndex((_, index) => sums.some(({ values }) => values[index] !== null))
  for (const [index, row] of rows.entries()) {
    const words = columns.flatMap(({ values }) => {
      const value = values[index]
      return typeof value === 'string' && !value.startsWith('=') ? value : []
    })
    const figures = sums.filter(({ values }) => typeof values[index] === 'number')
    const labelled =
      words.some((word) => TOTAL_WORD.test(word)) && sums.some(({ values }) => values[index] !== null)
    const last = index === lastFigures
    const matching = figures.filter(({ values, all, group, rest }) => {
      const value = amount(values[index])
      const above = index === 0 ? [rest - value] : [all, group]
      return above.some((sum) => Math.abs(sum - value) < TOLERANCE)
    })
    const allMatch = index > 1 && figures.length > 0 && matching.length === figures.length
    const unnamed = words.length === 0 && columns.some(({ type }) => type !== 'number')
    if (labelled ? matching.length > 0 || figures.length === 0 : last && allMatch && unnamed) {
      totals.add(row)
      for (const sum of sums) sum.group = 0
      continue
    }
    const onlyLabel = words.some((word) => TOTAL_WORD.exec(word)?.[0] === word)
    if (labelled && (last || onlyLabel || words.length === 1))
      doubts.push(
        `In doubt: ${nameRows([row])} looks like a total but is not the sum of the rows above. It is counted as data.`,
      )
    else if (last && index > 1 && matching.some(({ values }) => values[index] !== 0))
      doubts.push(
        `In doubt: ${nameRows([row])} holds the sum of the rows above, so it may be a total. It is counted as data.`,
      )
    for (const sum of sums) {
      sum.all += amount(sum.values[index])
      sum.group += amount(sum.values[index])
    }
  }
  return { totals, doubts }
}

function amount(value: unknown): number {
  return typeof value === 'number' ? value : 0
}
