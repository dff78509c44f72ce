import { readFileSync } from 'node:fs'
import Sqlite from 'better-sqlite3'
import fc from 'fast-check'
import { expect, onTestFinished, test } from 'vitest'
import { databasePath } from '../../../main/store/faults.ts'
import { PageGaps } from '../../../main/store/page-gaps.ts'
import { makeFolders } from '../../support/folders.ts'

function open(pageSize: number) {
  const { dataDir, remove } = makeFolders()
  const path = databasePath(dataDir)
  const db = new Sqlite(path, { timeout: 0 })
  db.exec(`PRAGMA page_size = ${pageSize}; PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;
    CREATE TABLE items (id INTEGER PRIMARY KEY, value BLOB); CREATE INDEX by_value ON items (value)`)
  const other = new Sqlite(path, { timeout: 0 })
  const gaps = new PageGaps(db)
  onTestFinished(() => {
    other.close()
    db.close()
    gaps.close()
    remove()
  })
  return { path, db, other, gaps }
}

/** Over and over, the header of an empty leaf, so that an overflow page looks as much like one as it can. */
const valueFor = (id: number, bytes: number): Buffer =>
  Buffer.alloc(bytes, Buffer.from([13, 0, 0, 0, 0, 16, 0, id % 256, 255]))

test.each([512, 4096, 65536])(
  'with pages of %i bytes, zeroing between the writes and deletes of two connections changes no row',
  (pageSize) => {
    const { path, db, other, gaps } = open(pageSize)
    const rows = new Map<number, Buffer>()
    const bytes = fc.oneof(fc.nat(200), fc.nat(1500), fc.nat(12_000))
    const step = fc.noBias(fc.tuple(fc.nat(29), fc.nat(300), bytes, fc.boolean()))
    let changed = 0
    for (const [kind, id, size, own] of fc.sample(step, { seed: pageSize, numRuns: 900 })) {
      const writer = own ? db : other
      if (kind === 0) {
        db.pragma('wal_checkpoint(TRUNCATE)')
        const before = db.serialize()
        for (let stretch = 0; stretch < gaps.stretches; stretch++) gaps.clear(stretch)
        if (!db.serialize().equals(before)) changed++
      } else if (kind < 3) {
        writer.prepare('DELETE FROM items WHERE id BETWEEN ? AND ?').run(id, id + 20)
        for (let gone = id; gone <= id + 20; gone++) rows.delete(gone)
      } else {
        rows.set(id, valueFor(id, size))
        writer.prepare('INSERT OR REPLACE INTO items VALUES (?, ?)').run(id, rows.get(id))
      }
    }
    expect(changed).toBeGreaterThan(10)
    const fresh = new Sqlite(path, { readonly: true })
    const stored = fresh.prepare<[], [number, Buffer]>('SELECT * FROM items').raw().all()
    expect(fresh.pragma('integrity_check', { simple: true })).toBe('ok')
    fresh.close()
    expect(stored.length).toBe(rows.size)
    expect(stored.filter(([id, value]) => !rows.get(id)?.equals(value))).toEqual([])
  },
)

test('nothing is zeroed while another program writes, or has written since the log was emptied', () => {
  const { path, db, other, gaps } = open(4096)
  db.exec("INSERT INTO items VALUES (1, 'kept'), (2, 'left in the gap'); DELETE FROM items WHERE id = 2")
  db.pragma('wal_checkpoint(TRUNCATE)')
  other.exec("BEGIN IMMEDIATE; INSERT INTO items VALUES (3, 'new')")
  expect(() => gaps.clear(0)).toThrow('locked')
  other.exec('COMMIT')
  expect(() => gaps.clear(0)).toThrow('not empty')
  expect(readFileSync(path).includes('in the gap')).toBe(true)
})
