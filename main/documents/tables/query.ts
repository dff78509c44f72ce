import type { QueryView } from '../../../shared/documents.ts'
import { counted } from '../../../shared/wording.ts'
import { readSheets } from '../office/xlsx.ts'
import { asDamage, openOffice } from '../open.ts'
import { checkSize, containerOf, isDocument, refuse } from '../recognise.ts'
import { readCsv } from './csv.ts'
import type { Decimal, Grid } from './grid.ts'
import { uniqueName } from './layout.ts'
import { MAX_ROWS, select, signatureOf, sqlName } from './sqlite/select.ts'
import { type Table, tableOf } from './table.ts'

export interface Question {
  sql?: string
  decimal?: Decimal
}

const FIRST_ROWS = 3
const NO_TABLES = 'has no tables for query, which takes CSV, TSV and XLSX files. read shows its text.'

/** With no SQL, it describes the file's tables. */
export async function queryFile(name: string, bytes: Buffer, { sql, decimal }: Question): Promise<QueryView> {
  const taken = new Set<string>()
  const tables = (await gridsOf(name, bytes))
    .map((grid) => tableOf(name, { ...grid, name: uniqueName(tableName(grid.name), taken) }, decimal))
    .filter(({ columns }) => columns.length > 0)
  if (tables.length === 0) refuse(name, 'has no rows.')
  const notesOf = (table: Table, notes: string[]): string[] =>
    notes.map((note) => (tables.length > 1 ? `${table.name}: ${note}` : note))

  if (sql === undefined)
    return {
      tables: tables.map((table) => ({
        title: `${signatureOf(table)}, ${counted(table.length, 'row')}`,
        columns: table.columns.map((column) => column.name),
        rows: select([firstRows(table)], `SELECT * FROM ${sqlName(table.name)}`).rows,
      })),
      notes: tables.flatMap((table) =>
        notesOf(table, [...table.notes, ...table.columns.flatMap(({ notes }) => notes)]),
      ),
    }

  const { columns, rows, more, sql: ran } = select(tables, sql)
  const notes = tables
    .filter((table) => mentions(ran, table.name))
    .flatMap((table) => notesOf(table, [...table.notes, ...columnNotes(table, ran)]))
  if (more) notes.push(`There are more than ${MAX_ROWS} rows. LIMIT and OFFSET give the rest.`)
  return { tables: [{ columns, rows }], notes }
}

async function gridsOf(name: string, bytes: Buffer): Promise<Grid[]> {
  checkSize(name, bytes.length)
  const container = containerOf(name, bytes)
  if (container === 'pdf') refuse(name, NO_TABLES)
  if (container === null && !isDocument(name, bytes)) return [readCsv(name, bytes)]
  return asDamage(name, () => {
    const file = openOffice(name, bytes)
    return file.format === 'xlsx' ? readSheets(file, 'exact') : refuse(name, NO_TABLES)
  })
}

/** A name that needs no quotes, since small models leave them out. */
function tableName(name: string): string {
  const plain = name.replace(/[^\p{L}\d]+/gu, '_').replace(/^_|_$/g, '')
  return sqlName(plain) === plain && !/^sqlite_/i.test(plain) ? plain : `t_${plain}`
}

function firstRows(table: Table): Table {
  return { ...table, length: Math.min(table.length, FIRST_ROWS) }
}

function mentions(sql: string, name: string): boolean {
  return sql.toLowerCase().includes(name.toLowerCase().replaceAll('"', '""'))
}

function columnNotes({ columns }: Table, sql: string): string[] {
  const everyColumn = /(?:select|distinct|[,.])\s*\*/i.test(sql)
  const summed = [...sql.matchAll(/\b(?:sum|avg|total)\s*\(\s*(?:"([^"]+)"|([^()"]+))\s*\)/gi)].flatMap(
    ([, whole, terms = '']) =>
      whole?.toLowerCase() ??
      terms
        .toLowerCase()
        .split(/\s*[-+*/.[\]`]\s*/)
        .map((term) => term.trim()),
  )
  return columns.flatMap(({ name, type, values, notes }) => {
    // SQLite adds up the leading digits of a text, and says nothing.
    if (type !== 'number' && values.some(Boolean) && summed.includes(name.toLowerCase()))
      return `In doubt: ${name} holds text such as "${String(values.find(Boolean)).slice(0, 40)}", not numbers, so its sum or average may be wrong.`
    return everyColumn || mentions(sql, name) ? notes : []
  })
}
