/** The ways in which a disk damages a closed database. */
import { readFileSync, writeFileSync } from 'node:fs'
import Sqlite from 'better-sqlite3'
import { databasePath } from '../../main/store/faults.ts'

export const PAGE = 4096

export function overwritePages(dataDir: string, pages: number[], byte = 0xa5): void {
  const bytes = readFileSync(databasePath(dataDir))
  for (const page of pages) bytes.fill(byte, (page - 1) * PAGE, page * PAGE)
  writeFileSync(databasePath(dataDir), bytes)
}

/** The leaves of a table or an index, or those of them that hold `text`. */
export function pagesOf(dataDir: string, name: string, text = ''): number[] {
  const db = new Sqlite(databasePath(dataDir))
  const pages = db
    .prepare<[string], number>("SELECT pageno FROM dbstat WHERE name = ? AND pagetype = 'leaf'")
    .pluck()
    .all(name)
  db.close()
  const bytes = readFileSync(databasePath(dataDir))
  return pages.filter((page) => bytes.subarray((page - 1) * PAGE, page * PAGE).includes(text))
}

/** Changes bytes inside records, which SQLite cannot notice. */
export function garble(dataDir: string, text: string): void {
  const whole = readFileSync(databasePath(dataDir), 'latin1')
  writeFileSync(databasePath(dataDir), whole.replaceAll(text, '"'.repeat(text.length)), 'latin1')
}
