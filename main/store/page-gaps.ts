/**
 * When SQLite moves rows between pages, it can leave their old bytes in the gap between a page's cell pointers
 * and its cells. `secure_delete` does not reach those copies, and `VACUUM` would hold every write for seconds.
 * The gap has no meaning (sqlite.org/fileformat2.html#b_tree_pages), so it is zeroed in the file itself.
 */
import { closeSync, fdatasync, openSync, readSync, statSync, writeSync } from 'node:fs'
import { promisify } from 'node:util'
import type { Database } from './database.ts'

/** The size of a b-tree page's header, by its first byte. */
const HEADER_BYTES: Record<number, number> = { 2: 12, 5: 12, 10: 8, 13: 8 }
/** Every other page starts with a page number. Below this many pages, its first byte is never one of those. */
const MOST_PAGES = 2 ** 25
/** SQLite keeps no data in the page at this offset, and Windows refuses to read it. */
const LOCK_OFFSET = 2 ** 30
/** It divides `LOCK_OFFSET`, so that page is the first of its stretch. */
const STRETCH_BYTES = 2 ** 21

/** Empty unless it is a sound b-tree page: a repair may need every byte of a damaged one. */
function gapOf(page: Buffer): [from: number, to: number] {
  const header = HEADER_BYTES[page.readUInt8(0)]
  if (header === undefined) return [0, 0]
  const from = header + 2 * page.readUInt16BE(3)
  const to = page.readUInt16BE(5)
  if (from > to || to > page.length || (from === header && to !== page.length)) return [0, 0]
  for (let at = header; at < from; at += 2) {
    const cell = page.readUInt16BE(at)
    if (cell < to || cell >= page.length) return [0, 0]
  }
  return [from, to]
}

export class PageGaps {
  readonly #db: Database
  #file: number | null = null

  constructor(db: Database) {
    this.#db = db
  }

  /** How many stretches the file has. */
  get stretches(): number {
    return Math.ceil((this.#number('page_count') * this.#number('page_size')) / STRETCH_BYTES)
  }

  /** Zeroes the gaps in one stretch of the file. It throws unless the write-ahead log is empty. */
  clear(stretch: number): void {
    // With the write lock and an empty log, no other program can change a page between its reading and its zeroing.
    this.#db
      .transaction(() => {
        if (statSync(`${this.#db.name}-wal`, { throwIfNoEntry: false })?.size)
          throw new Error('The log is not empty.')
        this.#zero(stretch)
      })
      .immediate()
    // A page in SQLite's cache would bring its old gap back with its next change.
    this.#db.pragma('shrink_memory')
  }

  #zero(stretch: number): void {
    // Pointer maps would be taken for b-tree pages.
    if (this.#number('auto_vacuum') !== 0 || this.#number('page_count') >= MOST_PAGES) return
    const size = this.#number('page_size')
    const offset = stretch * STRETCH_BYTES
    // The first page holds only the schema.
    const start = offset === 0 || offset === LOCK_OFFSET ? offset + size : offset
    const bytes = Buffer.allocUnsafe(offset + STRETCH_BYTES - start)
    const zeros = Buffer.alloc(size)
    this.#file ??= openSync(this.#db.name, 'r+')
    const read = readSync(this.#file, bytes, 0, bytes.length, start)
    for (let at = 0; at + size <= read; at += size) {
      const [from, to] = gapOf(bytes.subarray(at, at + size))
      if (bytes.compare(zeros, 0, to - from, at + from, at + to) !== 0)
        writeSync(this.#file, zeros, 0, to - from, start + at + from)
    }
  }

  async flush(): Promise<void> {
    if (this.#file !== null) await promisify(fdatasync)(this.#file)
  }

  /** Only once the database is closed: closing any descriptor of a file drops the process's POSIX locks on it. */
  close(): void {
    if (this.#file !== null) closeSync(this.#file)
    this.#file = null
  }

  #number(pragma: string): number {
    return Number(this.#db.pragma(pragma, { simple: true }))
  }
}
