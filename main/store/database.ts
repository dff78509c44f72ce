import { existsSync, readFileSync, statSync } from 'node:fs'
import Sqlite from 'better-sqlite3'
import { FlotillaError, messageOf } from '../../shared/errors.ts'
import { backUp, backupPath, clearScratch } from './backups.ts'
import { damaged, databasePath, diagnose, StoreError, writeFault } from './faults.ts'
import { MIGRATIONS } from './migrations/index.ts'

export type Database = Sqlite.Database

/** Opens the database for the folder's owner, and brings it to this version. */
export function openDatabase(dataDir: string, migrations: readonly string[] = MIGRATIONS): Database {
  // Starting empty would sweep away the attachments of the sessions that the backup can bring back.
  if (!statSync(databasePath(dataDir), { throwIfNoEntry: false })?.size && backupPath(dataDir) !== null)
    throw damaged(dataDir, 'it is empty or gone, and there is a backup')
  return opened(dataDir, databasePath(dataDir), {}, (db) => {
    const format = checkedFormat(db, migrations.length)
    if (format < 1 && db.prepare('SELECT 1 FROM sqlite_schema').get())
      throw damaged(dataDir, 'its header names no format')
    db.pragma('journal_mode = WAL')
    // A commit survives a power cut, so a prompt that was shown as sent is never lost.
    db.pragma('synchronous = FULL')
    db.pragma('foreign_keys = ON')
    db.pragma('secure_delete = ON')
    try {
      clearScratch(dataDir)
      if (format > 0 && format < migrations.length) backUp(db, dataDir)
    } catch (error) {
      throw writeFault(error, dataDir)
    }
    migrate(db, migrations)
  })
}

/** In one transaction, so that after a failure or a kill the earlier release can still open it. */
export function migrate(db: Database, migrations: readonly string[] = MIGRATIONS): void {
  const due = migrations.slice(formatOf(db))
  if (due.length === 0) return
  db.transaction(() => {
    for (const sql of due) db.exec(sql)
    db.pragma(`user_version = ${migrations.length}`)
  })()
}

/** Opens the database beside its owner, if it has one. Null when nothing has been stored yet. */
export function openDatabaseToRead(dataDir: string): Database | null {
  const path = databasePath(dataDir)
  if (!existsSync(path)) return null
  const check = (db: Database): void => void checkedFormat(db, MIGRATIONS.length)
  let db: Database
  try {
    db = opened(dataDir, path, { readonly: true }, check)
  } catch (error) {
    // Even a reader makes a file beside the database, which a full or read-only disk refuses.
    const refused = error instanceof StoreError && (error.fault === 'full' || error.fault === 'unwritable')
    if (!refused || statSync(`${path}-wal`, { throwIfNoEntry: false })?.size) throw error
    db = opened(dataDir, withoutLog(readFileSync(path)), {}, check)
  }
  const format = formatOf(db)
  if (format === MIGRATIONS.length) return db
  const bytes = format > 0 && withoutLog(db.serialize())
  db.close()
  // Only the owner migrates the file, so an older one is migrated in memory.
  return bytes ? opened(dataDir, bytes, {}, migrate) : null
}

function formatOf(db: Database): number {
  return Number(db.pragma('user_version', { simple: true }))
}

export function checkedFormat(db: Database, known = MIGRATIONS.length): number {
  const format = formatOf(db)
  if (format <= known) return format
  throw new StoreError(
    'newer',
    `${db.memory ? 'The database' : db.name} was written by a newer Flotilla (format ${format}; this one reads up to ${known}), and has been left as it is. Update Flotilla to open it, or name another data folder with --data-dir.`,
  )
}

/** Two bytes of the header say that the file has a write-ahead log, which a database in memory cannot have. */
export function withoutLog(bytes: Buffer): Buffer {
  return bytes.fill(1, 18, 20)
}

function opened(
  dataDir: string,
  source: string | Buffer,
  options: Sqlite.Options,
  prepare: (db: Database) => void,
): Database {
  let db: Database | undefined
  try {
    db = new Sqlite(source, options)
    prepare(db)
    return db
  } catch (error) {
    const found = diagnose(error, dataDir)
    db?.close()
    throw (
      found ??
      new FlotillaError(
        'store',
        `The database ${databasePath(dataDir)} cannot be opened: ${messageOf(error)}. It has been left as it was.`,
        { cause: error },
      )
    )
  }
}
