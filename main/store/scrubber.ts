import { setImmediate } from 'node:timers/promises'
import type { Database } from './database.ts'
import { PageGaps } from './page-gaps.ts'

/** In `local_state` from an erasure until it is scrubbed, so that the next start finishes what a kill cut off. */
const DUE_KEY = 'scrub-due'
/** FTS5 keeps a segment's tombstones under ids from here up, until it has merged their entries away. */
const FIRST_TOMBSTONE = '(1 << 53)'
const MERGE_PAGES = 48
/** After a scrub, the next waits this many times its length. The local API can erase a session with every call. */
const REST_FACTOR = 10
const RETRY_MS = { least: 1_000, most: 3_600_000 }

/**
 * Takes what deleted rows leave behind out of the database's files: their trigrams, their copies in the gaps of
 * pages, and the write-ahead log. The work grows with the database, so it is done in steps of a few milliseconds.
 */
export class Scrubber {
  readonly #db: Database
  readonly #gaps: PageGaps
  #wanted = false
  #running: Promise<void> | null = null
  #rest: NodeJS.Timeout | null = null
  #retryMs = RETRY_MS.least

  constructor(db: Database) {
    this.#db = db
    this.#gaps = new PageGaps(db)
  }

  /** Call it in the transaction that deletes. */
  request(): void {
    this.#db.prepare("INSERT OR IGNORE INTO local_state VALUES (?, '')").run(DUE_KEY)
    this.#wanted = true
    this.#start()
  }

  /** Takes up what the last owner left undone. */
  resume(): void {
    this.#wanted ||= this.#db.prepare('SELECT 1 FROM local_state WHERE key = ?').get(DUE_KEY) !== undefined
    this.#start()
  }

  /** Resolves when all that is due has been done, or has failed and is left for later. */
  async finish(): Promise<void> {
    await this.#running
    this.#endRest()
    await this.#running
  }

  /** After the database has been closed. */
  close(): void {
    clearTimeout(this.#rest ?? undefined)
    this.#gaps.close()
  }

  #start(): void {
    if (!this.#wanted || this.#running !== null || this.#rest !== null || !this.#db.open) return
    const began = performance.now()
    this.#running = this.#scrub()
      .then(
        () => {
          this.#retryMs = RETRY_MS.least
          return (performance.now() - began) * REST_FACTOR
        },
        // The disk is full, or another process is reading.
        () => {
          this.#wanted = true
          this.#retryMs = Math.min(this.#retryMs * 2, RETRY_MS.most)
          return this.#retryMs
        },
      )
      .then((ms) => {
        this.#running = null
        this.#rest = setTimeout(() => this.#endRest(), ms).unref()
      })
  }

  #endRest(): void {
    clearTimeout(this.#rest ?? undefined)
    this.#rest = null
    this.#start()
  }

  async #scrub(): Promise<void> {
    await setImmediate()
    this.#wanted = false
    await this.#mergeIndex()
    for (let stretch = 0; stretch < this.#gaps.stretches; stretch++) {
      this.#emptyLog()
      this.#gaps.clear(stretch)
      await setImmediate()
    }
    await this.#gaps.flush()
    if (!this.#wanted) this.#db.prepare('DELETE FROM local_state WHERE key = ?').run(DUE_KEY)
  }

  /** FTS5's own secure-delete option takes 40 ms for each passage of a large index, and `optimize` cannot pause. */
  async #mergeIndex(): Promise<void> {
    const db = this.#db
    const tombstones = db.prepare(
      `SELECT CAST(id AS TEXT) FROM passage_index_data WHERE id >= ${FIRST_TOMBSTONE}`,
    )
    const changes = db.prepare<[], number>('SELECT total_changes()').pluck()
    const merge = (pages: number): boolean => {
      const before = changes.get() ?? 0
      db.exec(`INSERT INTO passage_index (passage_index, rank) VALUES ('merge', ${pages})`)
      return (changes.get() ?? 0) - before > 1
    }
    const present = (): Set<unknown> => new Set(tombstones.pluck().all())
    for (let left = present(); left.size > 0; left = left.intersection(present())) {
      // A positive count goes on with a merge, and a negative one begins to merge everything.
      if (!merge(MERGE_PAGES) && !merge(-MERGE_PAGES)) return
      await setImmediate()
    }
  }

  #emptyLog(): void {
    const db = this.#db
    const patience = db.pragma('busy_timeout', { simple: true })
    db.pragma('busy_timeout = 0')
    try {
      if (db.pragma('wal_checkpoint(TRUNCATE)', { simple: true }) !== 0)
        throw new Error('The log is being read.')
    } finally {
      db.pragma(`busy_timeout = ${patience}`)
    }
  }
}
