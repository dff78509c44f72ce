import { existsSync, readdirSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { execa } from 'execa'
import { expect, onTestFinished, test } from 'vitest'
import { openDatabase } from '../../../main/store/database.ts'
import { databasePath } from '../../../main/store/faults.ts'
import { MIGRATIONS } from '../../../main/store/migrations/index.ts'
import { makeFolders } from '../../support/folders.ts'
import { MB, runWithMounts, smallDisk } from '../../support/mounts.ts'
import { addOldSessions } from '../../support/old-sessions.ts'

const LATER_RELEASE = join(import.meta.dirname, 'migrate.ts')
const FORMAT = MIGRATIONS.length
const CHANGE = "CREATE TABLE extra (a); UPDATE sessions SET draft = 'migrated'"
/** It writes more than SQLite keeps in memory, and then never ends. */
const ENDLESS = `DELETE FROM sessions;
  WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 6000) INSERT INTO extra SELECT randomblob(4000) FROM n;
  WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n`

async function withSessions() {
  const folders = makeFolders()
  onTestFinished(folders.remove)
  await addOldSessions(folders, 20)
  return folders
}

function contentsOf(path: string) {
  const db = new Sqlite(path)
  const contents = {
    format: db.pragma('user_version', { simple: true }),
    integrity: db.pragma('integrity_check', { simple: true }),
    tables: db.prepare('SELECT name FROM sqlite_schema ORDER BY name').pluck().all(),
    sessions: db.prepare('SELECT * FROM sessions ORDER BY rowid').all(),
    events: db.prepare('SELECT * FROM events').all(),
  }
  db.close()
  return contents
}

test('a kill in the second of two migrations undoes both, and the next start migrates every session', async () => {
  const { dataDir } = await withSessions()
  const path = databasePath(dataDir)
  const before = contentsOf(path)
  expect(before.sessions).toHaveLength(20)

  const migrating = execa(process.execPath, [LATER_RELEASE, dataDir, CHANGE, ENDLESS], { reject: false })
  onTestFinished(() => void migrating.kill('SIGKILL'))
  const written = () => statSync(`${path}-wal`, { throwIfNoEntry: false })?.size ?? 0
  await expect.poll(written, { timeout: 60_000, interval: 10 }).toBeGreaterThan(MB)
  migrating.kill('SIGKILL')
  expect((await migrating).signal).toBe('SIGKILL')

  const backup = join(dataDir, 'backups', `format-${FORMAT}.db`)
  expect(contentsOf(path)).toEqual(before)
  expect(contentsOf(backup)).toEqual(before)
  expect(statSync(backup).mode & 0o777).toBe(0o600)

  // A kill during the backup leaves this.
  writeFileSync(join(dataDir, 'backups', 'backup.part'), 'Half')
  openDatabase(dataDir, [...MIGRATIONS, CHANGE]).close()
  expect(contentsOf(path)).toMatchObject({
    format: FORMAT + 1,
    sessions: before.sessions.map((session) => ({ ...(session as object), draft: 'migrated' })),
    events: before.events,
  })
  openDatabase(dataDir, [...MIGRATIONS, CHANGE, 'DROP TABLE extra']).close()
  expect(readdirSync(join(dataDir, 'backups'))).toEqual([`format-${FORMAT + 1}.db`])
})

test('a start with no migration makes no backup', async () => {
  const { dataDir } = await withSessions()
  openDatabase(dataDir).close()
  expect(existsSync(join(dataDir, 'backups'))).toBe(false)
})

test('with no room for the backup, nothing is migrated', async () => {
  const { dataDir, project } = await withSessions()
  const before = contentsOf(databasePath(dataDir))
  const room = Math.round(statSync(databasePath(dataDir)).size * 1.5)
  const script = 'cp "$1"/flotilla.db "$2" && "$3" "$4" "$2" "$5"; cp -r "$2"/. "$1"'
  const words = [dataDir, project, process.execPath, LATER_RELEASE, CHANGE]
  const { stderr } = await runWithMounts(smallDisk(project, room), ['sh', '-c', script, 'sh', ...words])
  expect(stderr).toContain('The disk is full')
  expect(contentsOf(databasePath(dataDir))).toEqual(before)
  expect(readdirSync(join(dataDir, 'backups'))).toEqual([])
})
