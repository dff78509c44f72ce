/** Reads what can be read of a damaged database. */
import { closeSync, copyFileSync, openSync, writeSync } from 'node:fs'
import Sqlite from 'better-sqlite3'
import { scratchPath } from './backups.ts'
import { checkedFormat, type Database, migrate, withoutLog } from './database.ts'
import { StoreError } from './faults.ts'
import { MIGRATIONS } from './migrations/index.ts'

export interface Salvage {
  /** A sound database of this format, whose tables need not agree with each other. */
  db: Database
  /** The tables that have lost rows. */
  holed: Set<string>
}

type Row = Record<string, unknown>

/** `Store.append` makes these from the log. */
const INDEXES = /^(frames|messages|sightings|passage.*)$/
const JSON_COLUMNS = { events: 'data', attachments: 'data', projects: 'settings' }
/** Past a bad page, each try skips this share of the rows skipped so far, up to more rows than any table has. */
const STRIDE = 0.01
const MOST_ROWS = 2 ** 32

/** The tables that hold something of their own, parents before the tables that refer to them. */
export function tablesOf(db: Database): string[] {
  return db
    .prepare<[], string>("SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite_%'")
    .pluck()
    .all()
    .filter((name) => !INDEXES.test(name))
}

/** `name` names its scratch files. The file at `path` is only read. */
export function salvage(dataDir: string, path: string | null, name: string): Salvage {
  const source = path === null ? null : (tryOpen(path) ?? withNewFirstPage(dataDir, path, `${name}-patched`))
  const db = openScratch(scratchPath(dataDir, name))
  try {
    db.pragma('foreign_keys = OFF')
    migrate(db, source ? MIGRATIONS.slice(0, checkedFormat(source)) : MIGRATIONS)
    const holed = new Set(tablesOf(db).filter((table) => !source || !copyRows(source, db, table, 'IGNORE')))
    for (const [table, column] of Object.entries(JSON_COLUMNS))
      if (db.prepare(`DELETE FROM ${table} WHERE NOT json_valid(${column})`).run().changes) holed.add(table)
    db.exec("UPDATE sessions SET state = '{}', state_version = 0 WHERE NOT json_valid(state)")
    db.exec("UPDATE sessions SET comments = '[]' WHERE NOT json_valid(comments)")
    migrate(db)
    return { db, holed }
  } catch (error) {
    db.close()
    throw error
  } finally {
    source?.close()
  }
}

/** For a file that is thrown away unless it is finished. */
export function openScratch(path: string): Database {
  const db = new Sqlite(path)
  db.pragma('journal_mode = MEMORY')
  db.pragma('synchronous = OFF')
  db.pragma('secure_delete = ON')
  return db
}

/** Returns whether every row could be read, and was taken. */
export function copyRows(from: Database, to: Database, table: string, clash: 'IGNORE' | 'REPLACE'): boolean {
  const columns = to.prepare<[string], string>('SELECT name FROM pragma_table_info(?)').pluck().all(table)
  const insert = to.prepare(`INSERT OR ${clash} INTO ${table} VALUES (${columns.map((name) => `@${name}`)})`)
  let whole = true
  const lost = (): void => {
    whole = false
  }
  to.transaction(() => {
    for (const row of readableRows(from, table, lost)) {
      try {
        insert.run(row)
      } catch (error) {
        if (isDiskError(error)) throw error
        lost()
      }
    }
  })()
  return whole
}

export function isDiskError(error: unknown): boolean {
  if (error instanceof StoreError) return error.fault !== 'damaged'
  return error instanceof Sqlite.SqliteError && /^SQLITE_(FULL|IOERR)/.test(error.code)
}

function* readableRows(db: Database, table: string, lost: () => void): Generator<Row> {
  let after = 0
  for (let skipped = 0; skipped < MOST_ROWS; ) {
    try {
      const select = db.prepare<[number], Row & { place: number }>(
        `SELECT rowid AS place, * FROM ${table} WHERE rowid > ? ORDER BY rowid`,
      )
      for (const row of select.iterate(after)) {
        // A garbled page can lead back to rows that have been read.
        if (row.place <= after) continue
        after = row.place
        skipped = 0
        yield row
      }
      return
    } catch {
      lost()
      const step = Math.floor(skipped * STRIDE) + 1
      after += step
      skipped += step
    }
  }
}

function tryOpen(path: string): Database | null {
  let db: Database | undefined
  try {
    db = new Sqlite(path, { readonly: true })
    // With these SQLite reads a file that is cut short, or whose schema is partly lost.
    db.unsafeMode().pragma('writable_schema = ON')
    db.pragma('cell_size_check = ON')
    db.prepare('SELECT * FROM events')
    if (checkedFormat(db) > 0) return db
  } catch (error) {
    if (error instanceof StoreError) {
      db?.close()
      throw error
    }
  }
  db?.close()
  return null
}

/** The first page holds only the header and the way to the schema, which are alike in databases of one format. */
function withNewFirstPage(dataDir: string, path: string, name: string): Database | null {
  const model = new Sqlite(':memory:')
  migrate(model)
  const page = withoutLog(model.serialize()).subarray(0, Number(model.pragma('page_size', { simple: true })))
  model.close()
  // With no count of pages, SQLite goes by the file's size.
  page.writeUInt32BE(0, 28)
  const patched = scratchPath(dataDir, name)
  copyFileSync(path, patched)
  const file = openSync(patched, 'r+')
  try {
    writeSync(file, page, 0, page.length, 0)
  } finally {
    closeSync(file)
  }
  return tryOpen(patched)
}
