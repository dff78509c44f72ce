/** `backups/`: the database as it was before its last migration, and damaged ones that a repair has set aside. */
import {
  chmodSync,
  closeSync,
  constants,
  copyFileSync,
  existsSync,
  fsyncSync,
  mkdirSync,
  openSync,
  readdirSync,
  readSync,
  renameSync,
  rmSync,
} from 'node:fs'
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { databasePath } from './faults.ts'

const BACKUP = /^format-(\d+)\.db$/
const DAMAGED = /^damaged-.*\.db$/
const CHUNK_BYTES = 1024 * 1024

const folderOf = (dataDir: string): string => join(dataDir, 'backups')
const namesIn = (dataDir: string): string[] =>
  existsSync(folderOf(dataDir)) ? readdirSync(folderOf(dataDir)) : []

export function removeDatabase(path: string): void {
  for (const suffix of ['-wal', '-shm', '-journal', '']) rmSync(path + suffix, { force: true })
}

/** A free name for a database that is being made. */
export function scratchPath(dataDir: string, name: string): string {
  mkdirSync(folderOf(dataDir), { recursive: true, mode: 0o700 })
  const path = join(folderOf(dataDir), `${name}.part`)
  removeDatabase(path)
  return path
}

/** Removes the databases that were being made, which a kill can leave. */
export function clearScratch(dataDir: string): void {
  for (const name of namesIn(dataDir)) if (name.includes('.part')) rmSync(join(folderOf(dataDir), name))
}

export function backupPath(dataDir: string): string | null {
  const formats = namesIn(dataDir).flatMap((name) => BACKUP.exec(name)?.slice(1).map(Number) ?? [])
  return formats.length > 0 ? join(folderOf(dataDir), `format-${Math.max(...formats)}.db`) : null
}

/** The earlier backup goes only once this one is whole and on disk. */
export function backUp(db: Sqlite.Database, dataDir: string): void {
  const name = `format-${db.pragma('user_version', { simple: true })}.db`
  const part = scratchPath(dataDir, 'backup')
  try {
    db.prepare('VACUUM INTO ?').run(part)
    dropDrafts(part)
    putInPlace(part, join(folderOf(dataDir), name))
  } finally {
    removeDatabase(part)
  }
  for (const old of namesIn(dataDir))
    if (BACKUP.test(old) && old !== name) removeDatabase(join(folderOf(dataDir), old))
}

/** Flushes a closed database and renames it over another, whose logs would otherwise be played into it. */
export function putInPlace(made: string, path: string): void {
  chmodSync(made, 0o600)
  flush(made)
  for (const suffix of ['-wal', '-shm', '-journal']) rmSync(path + suffix, { force: true })
  renameSync(made, path)
}

/** Copies the database, byte for byte and with its write-ahead log, and returns the copy's path. */
export function setAside(dataDir: string): string {
  const part = scratchPath(dataDir, 'damaged')
  const path = join(folderOf(dataDir), `damaged-${new Date().toISOString().replace(/[:.]/g, '-')}.db`)
  const suffixes = ['', '-wal'].filter((suffix) => existsSync(databasePath(dataDir) + suffix))
  for (const suffix of suffixes) {
    copyFileSync(databasePath(dataDir) + suffix, part + suffix, constants.COPYFILE_FICLONE)
    chmodSync(part + suffix, 0o600)
    flush(part + suffix)
  }
  for (const suffix of suffixes) renameSync(part + suffix, path + suffix)
  return path
}

/** Removes the sessions' words from the backup. One that has them and cannot be rewritten is removed whole. */
export function eraseFromCopies(dataDir: string, sessionIds: string[]): void {
  for (const path of holding(dataDir, BACKUP, sessionIds)) {
    try {
      eraseIn(path, sessionIds)
    } catch {
      removeDatabase(path)
    }
  }
}

/**
 * The damaged files that hold any of the sessions. Each is the only copy of what its repair could not read, which
 * even a rewrite that succeeds would drop. So no erasure touches them, and they go only when the user agrees.
 */
export function damagedHolding(dataDir: string, sessionIds: string[]): string[] {
  return holding(dataDir, DAMAGED, sessionIds)
}

function holding(dataDir: string, kind: RegExp, sessionIds: string[]): string[] {
  if (sessionIds.length === 0) return []
  return namesIn(dataDir)
    .filter((name) => kind.test(name))
    .map((name) => join(folderOf(dataDir), name))
    .filter((path) => [path, `${path}-wal`].some((file) => mentions(file, sessionIds)))
}

function eraseIn(path: string, sessionIds: string[]): void {
  const db = new Sqlite(path)
  const among = 'IN (SELECT value FROM json_each(?))'
  try {
    db.pragma('foreign_keys = ON')
    db.pragma('temp_store = MEMORY')
    db.transaction(() => {
      db.prepare(`DELETE FROM sessions WHERE id ${among}`).run(JSON.stringify(sessionIds))
      db.prepare(`DELETE FROM events WHERE session_id ${among}`).run(JSON.stringify(sessionIds))
      // Emptying the search index is far quicker than merging it, and a repair makes it anew from the log.
      db.exec(`DELETE FROM seen_texts WHERE hash NOT IN (SELECT hash FROM sightings WHERE hash NOT NULL);
        DELETE FROM openings WHERE hash NOT IN (SELECT hash FROM frame_openings);
        INSERT INTO passage_index (passage_index) VALUES ('delete-all')`)
    })()
    // Only writing the file anew leaves nothing in its pages' unused space.
    db.exec('VACUUM')
  } finally {
    db.close()
  }
}

/** The draft of a new session belongs to none yet, so no deletion would find it here. */
function dropDrafts(path: string): void {
  const db = new Sqlite(path)
  try {
    db.pragma('secure_delete = ON')
    db.exec("DELETE FROM local_state WHERE key LIKE '%draft%'")
  } finally {
    db.close()
  }
}

/** Every event's row has its session's id in plain text, however damaged the file around it is. */
function mentions(path: string, ids: string[]): boolean {
  if (!existsSync(path)) return false
  const overlap = Math.max(...ids.map((id) => id.length))
  const chunk = Buffer.alloc(CHUNK_BYTES + overlap)
  const file = openSync(path, 'r')
  try {
    for (let at = 0; ; at += CHUNK_BYTES) {
      const read = chunk.subarray(0, readSync(file, chunk, 0, chunk.length, at))
      if (read.length === 0) return false
      if (ids.some((id) => read.includes(id))) return true
    }
  } finally {
    closeSync(file)
  }
}

function flush(path: string): void {
  const file = openSync(path, 'r+')
  try {
    fsyncSync(file)
  } finally {
    closeSync(file)
  }
}
