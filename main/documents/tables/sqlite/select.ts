/** Runs one SELECT over tables in memory. A statement cannot be interrupted, so this runs only in the isolate. */
import Database from 'better-sqlite3'
import type { ResultTable, TableValue } from '../../../../shared/documents.ts'
import { FlotillaError, messageOf } from '../../../../shared/errors.ts'
import { withoutNoise } from '../../office/number-format.ts'
import type { Table } from '../table.ts'

export interface Selected extends ResultTable {
  /** There are more rows than `MAX_ROWS`. */
  more: boolean
  /** As it ran, with its names mended. */
  sql: string
}

export const MAX_ROWS = 200
const MAX_CELL_CHARS = 500
const MAX_MENDS = 8
const SELECT = /^(?:\s|--[^\n]*\n|\/\*(?:[^*]|\*(?!\/))*\*\/)*(?:select|with|values)\b/i
const READ_ONLY = 'sql must be one SELECT statement: query only reads.'

const quoted = (name: string): string => `"${name.replaceAll('"', '""')}"`
const loose = (name: string): string => name.toLowerCase().replace(/[^\p{L}\d]/gu, '')

/** The name as SQL has to spell it. */
export function sqlName(name: string): string {
  const plain = /^[\p{L}_][\p{L}\d_]*$/u.test(name)
  return plain &&
    !/^(order|group|from|to|index|table|values|check|default|case|limit|in|on|as|set|transaction)$/i.test(
      name,
    )
    ? name
    : quoted(name)
}

export function signatureOf({ name, columns }: Table): string {
  return `${sqlName(name)}(${columns.map((column) => `${sqlName(column.name)} ${column.type}`).join(', ')})`
}

export function select(tables: Table[], given: string): Selected {
  // This keeps out ATTACH, VACUUM INTO and PRAGMA, the statements that reach a file. Extensions are off in SQL.
  if (!SELECT.test(given)) throw new FlotillaError('input', READ_ONLY)
  const db = new Database(':memory:')
  try {
    db.pragma('temp_store = MEMORY')
    for (const table of tables) load(db, table)
    db.pragma('query_only = ON')
    const statement = prepare(db, tables, given)
    if (!statement.reader || !statement.readonly) throw new FlotillaError('input', READ_ONLY)
    const rows: TableValue[][] = []
    for (const row of statement.raw().iterate()) if (rows.push(row.map(shown)) > MAX_ROWS) break
    const columns = statement.columns().map(({ name }) => name)
    return { columns, rows: rows.slice(0, MAX_ROWS), more: rows.length > MAX_ROWS, sql: statement.source }
  } catch (error) {
    if (error instanceof FlotillaError) throw error
    const listed = tables.map(signatureOf).join('\n')
    throw new FlotillaError(
      'input',
      `The SQL failed: ${messageOf(error)}. The tables and their columns are:\n${listed}`,
    )
  } finally {
    db.close()
  }
}

/** Numbers are REAL and text ignores case, as in a spreadsheet: 7 / 2 is 3.5, and "Oslo" is "oslo". */
function load(db: Database.Database, { name, columns, length }: Table): void {
  const types = columns.map(
    (column) => `${quoted(column.name)} ${column.type === 'number' ? 'REAL' : 'TEXT COLLATE NOCASE'}`,
  )
  db.exec(`CREATE TABLE ${quoted(name)} (${types.join(', ')})`)
  const insert = db.prepare(`INSERT INTO ${quoted(name)} VALUES (${columns.map(() => '?').join(', ')})`)
  db.transaction(() => {
    for (let row = 0; row < length; row++) insert.run(columns.map(({ values }) => values[row]))
  })()
}

/** Mends a name whose meaning is certain: any name for the only table, and `unit_price` for "Unit Price". */
function prepare(db: Database.Database, tables: Table[], given: string): Database.Statement<[], unknown[]> {
  let sql = given
  let renamed = false
  for (let mends = 0; ; mends++) {
    try {
      return db.prepare<[], unknown[]>(sql)
    } catch (error) {
      const [, what, wrong = ''] =
        /^no such (table|column): "?(.+?)"?(?: - should this .*)?$/.exec(messageOf(error)) ?? []
      const names =
        what === 'table'
          ? tables.map(({ name }) => name)
          : tables.flatMap(({ columns }) => columns.map(({ name }) => name))
      // A second unknown table is another file, which the first must not stand in for.
      const only: boolean =
        what === 'table' && tables.length === 1 && !renamed && !/\bjoin\b|\bselect\b.*\bselect\b/is.test(sql)
      if (only && loose(wrong) !== loose(names[0] ?? '')) refuseValue(tables, wrong)
      const [right, ...others] = new Set(names.filter((name) => only || loose(name) === loose(wrong)))
      if (!what || right === undefined || others.length > 0 || mends === MAX_MENDS) throw error
      renamed ||= only
      sql = rename(sql, wrong, quoted(right), what === 'table')
    }
  }
}

/** `FROM food` may mean the rows that say food, and the whole table would then give a wrong sum. */
function refuseValue([table]: Table[], wrong: string): void {
  const column = table?.columns.find(({ values }) =>
    values.some((value) => typeof value === 'string' && value.toLowerCase() === wrong.toLowerCase()),
  )
  if (!table || !column) return
  const rows = `FROM ${sqlName(table.name)} WHERE ${sqlName(column.name)} = '${wrong.replaceAll("'", "''")}'`
  throw new FlotillaError('input', `There is no table ${wrong}. For the rows that say ${wrong}, use: ${rows}`)
}

function rename(sql: string, wrong: string, right: string, isTable: boolean): string {
  const name = wrong.replace(/[^\p{L}\d_]/gu, (char) => `\\u{${char.codePointAt(0)?.toString(16)}}`)
  const quotes = isTable ? `["'\`[]` : '["`[]'
  const pattern = new RegExp(
    `(${quotes}${name}["'\`\\]]|(?<![\\p{L}\\d_])${name}(?![\\p{L}\\d_]))|'[^']*'|"[^"]*"`,
    'gu',
  )
  return sql.replace(pattern, (text, found) => (found ? right : text))
}

function shown(value: unknown): TableValue {
  if (value === null) return null
  if (typeof value === 'number') return Number.isFinite(value) ? withoutNoise(value) : `${value}`
  if (typeof value !== 'string') return '(binary)'
  return value.length > MAX_CELL_CHARS
    ? `${value.slice(0, MAX_CELL_CHARS).toWellFormed()}… (${value.length - MAX_CELL_CHARS} more characters)`
    : value
}
