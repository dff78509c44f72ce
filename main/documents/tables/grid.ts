/** Only a workbook has numbers. A CSV's cells are all text until their column is read. */
export type Cell = string | number

export interface Row {
  /** As a spreadsheet numbers it, from 1. */
  number: number
  cells: Cell[]
}

/** A sheet or a CSV file, less its empty rows. */
export interface Grid {
  name: string
  rows: Row[]
  /** What a CSV's separator suggests. */
  decimal?: Decimal
}

export type Decimal = '.' | ','

export const MAX_CELLS = 3_000_000
export const TOO_MANY_CELLS = `has over ${MAX_CELLS / 1e6} million cells, too many to read.`
