/** One process owns a data folder at a time. Only the owner writes to it, recovers tasks and runs them. */
import { chmodSync, mkdirSync, readFileSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { z } from 'zod'
import { FlotillaError } from '../../shared/errors.ts'
import { folderFault, writeFault } from './faults.ts'

const ownerSchema = z.object({ kind: z.enum(['app', 'serve', 'run', 'note', 'repair']), pid: z.int() })
export type Owner = z.infer<typeof ownerSchema>

const OWNER_NAMES: Record<Owner['kind'], string> = {
  app: 'the Flotilla app',
  serve: '"flotilla serve"',
  run: 'another "flotilla run"',
  note: '"flotilla note"',
  repair: 'a repair',
}
/** Covers an owner that is just ending. */
const LOCK_WAIT_MS = 500

const notePath = (dataDir: string): string => join(dataDir, 'owner.json')
const lockPath = (dataDir: string): string => join(dataDir, 'owner.lock')

/** Returns the function that gives the folder up. The lock is SQLite's, so a kill gives it up too. */
export function takeOwnership(dataDir: string, kind: Owner['kind']): () => void {
  let lock: Sqlite.Database | undefined
  try {
    mkdirSync(dataDir, { recursive: true, mode: 0o700 })
    makePrivate(dataDir)
    lock = openLock(dataDir)
    lock.pragma('journal_mode = MEMORY')
    lock.exec('BEGIN EXCLUSIVE')
    writeFileSync(notePath(dataDir), JSON.stringify({ kind, pid: process.pid } satisfies Owner))
  } catch (error) {
    lock?.close()
    if (isBusy(error)) throw inUse(dataDir)
    throw folderFault(dataDir) ?? writeFault(error, dataDir)
  }
  return () => {
    try {
      rmSync(notePath(dataDir), { force: true })
    } catch {
      // The disk has turned read-only. With the lock gone, the note counts for nothing.
    }
    lock.close()
  }
}

/** For a folder that the user made or copied. One that is meant for everybody, such as /tmp, stays as it is. */
function makePrivate(dataDir: string): void {
  const { mode, uid } = statSync(dataDir)
  const sticky = (mode & 0o1000) !== 0
  if ((mode & 0o077) === 0 || sticky || uid !== process.getuid?.()) return
  try {
    chmodSync(dataDir, mode & 0o700)
  } catch {
    // Some file systems have no modes.
  }
}

/** The file is always empty, so anything in it is damage, which SQLite would refuse for good. */
function openLock(dataDir: string): Sqlite.Database {
  if (statSync(lockPath(dataDir), { throwIfNoEntry: false })?.size) truncateSync(lockPath(dataDir))
  return new Sqlite(lockPath(dataDir), { timeout: LOCK_WAIT_MS })
}

/** The folder's owner, if that process still runs. */
export function currentOwner(dataDir: string): Owner | null {
  try {
    const owner = ownerSchema.parse(JSON.parse(readFileSync(notePath(dataDir), 'utf8')))
    return isLocked(dataDir) ? owner : null
  } catch {
    return null
  }
}

/** The lock is asked, since a killed owner's process id can live on as a zombie's or be given to another. */
function isLocked(dataDir: string): boolean {
  const lock = new Sqlite(lockPath(dataDir), { readonly: true, timeout: 0 })
  try {
    lock.pragma('schema_version')
    return false
  } catch (error) {
    return isBusy(error)
  } finally {
    lock.close()
  }
}

function isBusy(error: unknown): boolean {
  return error instanceof Sqlite.SqliteError && error.code === 'SQLITE_BUSY'
}

function inUse(dataDir: string): FlotillaError {
  const owner = currentOwner(dataDir)
  const who = owner ? `${OWNER_NAMES[owner.kind]} (process ${owner.pid})` : 'another Flotilla process'
  return new FlotillaError(
    'store',
    `The data folder ${dataDir} is in use by ${who}. Wait for it to end, or use another --data-dir.`,
  )
}
