import { mkdirSync } from 'node:fs'
import { dirname } from 'node:path'
import Sqlite from 'better-sqlite3'

/** Returns what gives the lock up, or null if somebody else has it. It is SQLite's, so a kill gives it up too. */
export function takeLock(path: string, waitMs: number): (() => void) | null {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 })
  const lock = new Sqlite(path, { timeout: waitMs })
  try {
    lock.pragma('journal_mode = MEMORY')
    lock.exec('BEGIN EXCLUSIVE')
    return () => void lock.close()
  } catch (error) {
    lock.close()
    if (error instanceof Sqlite.SqliteError && error.code === 'SQLITE_BUSY') return null
    throw error
  }
}
