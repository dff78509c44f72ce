import { statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { openDatabase, openDatabaseToRead } from '../../../main/store/database.ts'
import { SqliteLedger } from '../../../main/store/ledger.ts'
import { MIGRATIONS } from '../../../main/store/migrations/index.ts'
import { currentOwner, takeOwnership } from '../../../main/store/owner.ts'
import { Store } from '../../../main/store/store.ts'
import type { LoggedEvent } from '../../../shared/events.ts'
import { EMPTY_SESSION } from '../../../shared/session-state.ts'
import { makeFolders } from '../../support/folders.ts'

function folder(): string {
  const { dataDir, remove } = makeFolders()
  onTestFinished(remove)
  return dataDir
}

function withFrames(...ids: string[]) {
  const db = openDatabase(folder())
  onTestFinished(() => void db.close())
  const store = new Store(db)
  const frames = ids.map(
    (id): LoggedEvent => ({
      type: 'frame-started',
      at: 0,
      frame: { id, system: '', tools: [], createdAt: 0 },
    }),
  )
  store.append('s', frames, EMPTY_SESSION)
  return { db, store }
}

test('a migration that fails leaves the version and the tables as they were', () => {
  const dataDir = folder()
  expect(() => openDatabase(dataDir, [...MIGRATIONS, 'CREATE TABLE extra (a); NOT SQL'])).toThrow(
    'cannot be opened',
  )
  const db = openDatabase(dataDir)
  expect(db.pragma('user_version', { simple: true })).toBe(MIGRATIONS.length)
  expect(db.prepare("SELECT name FROM sqlite_master WHERE name = 'extra'").all()).toEqual([])
  db.close()
})

test('a newer database and a damaged one are refused by name', () => {
  const dataDir = folder()
  openDatabase(dataDir, [...MIGRATIONS, 'CREATE TABLE extra (a)']).close()
  for (const open of [openDatabase, openDatabaseToRead])
    expect(() => open(dataDir)).toThrow(/flotilla.db was written by a newer Flotilla/)
  const other = folder()
  writeFileSync(join(other, 'flotilla.db'), 'This is no database. '.repeat(20))
  expect(() => openDatabase(other)).toThrow(
    /The database is damaged: .*flotilla.db .*file is not a database.*flotilla repair/,
  )
})

test('the log cannot be rewritten', () => {
  expect(() => withFrames('f').db.exec("UPDATE events SET data = '{}'")).toThrow('append-only')
})

test('two messages after the same one are branches', () => {
  const { store } = withFrames('f')
  const message = (id: string, parentId: string | null) =>
    ({
      type: 'message',
      at: 0,
      frameId: 'f',
      parentId,
      message: { id, role: 'user', source: 'prompt', text: id },
    }) as const
  store.append(
    's',
    [message('a', null), message('b', 'a'), message('c', 'a'), message('d', 'c')],
    EMPTY_SESSION,
  )
  expect(['b', 'd'].map((head) => store.branch(head).map(({ id }) => id))).toEqual([
    ['a', 'b'],
    ['a', 'c', 'd'],
  ])
})

test('token ids are kept by model, never replaced, and an opening is stored once', () => {
  const { db } = withFrames('f', 'g')
  const ledger = new SqliteLedger(db)
  const entries = (...ids: number[]) => ({
    opening: Uint32Array.of(1, 250_000),
    messages: new Map([['m', Uint32Array.from(ids)]]),
  })
  ledger.write('qwen', 'f', entries(7, 8))
  ledger.write('qwen', 'f', entries(9))
  ledger.write('qwen', 'g', entries())
  expect(ledger.read('qwen', 'f', ['m', 'new'])).toEqual(entries(7, 8))
  expect(ledger.read('llama', 'f', ['m'])).toEqual({ opening: null, messages: new Map() })
  expect(db.prepare('SELECT count(*) FROM openings').pluck().get()).toBe(1)
})

test('a data folder is private and has one owner, and a second is told who', () => {
  const dataDir = join(folder(), 'new')
  const release = takeOwnership(dataDir, 'app')
  expect(statSync(dataDir).mode & 0o777).toBe(0o700)
  expect(() => takeOwnership(dataDir, 'run')).toThrow(`in use by the Flotilla app (process ${process.pid})`)
  release()
  expect(currentOwner(dataDir)).toBeNull()
  takeOwnership(dataDir, 'run')()
})
