/** What can be wrong with a data folder, and the words for it. */
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { FlotillaError, messageOf } from '../../shared/errors.ts'
import type { StoreFault } from '../../shared/store-problem.ts'
import { causeOf, hasCode } from '../workspace/file-errors.ts'

/** Less than this would be used up by the next few commits. */
const PROBE_BYTES = 1024 * 1024

/** Its message names the cause and the next step. */
export class StoreError extends FlotillaError {
  readonly fault: StoreFault

  constructor(fault: StoreFault, message: string, cause?: unknown) {
    super('store', message, { cause })
    this.fault = fault
  }
}

class UnreadableRecord extends Error {}

/** For JSON out of the database, where a syntax error is damage and no bug. */
export function parseStored(text: string): ReturnType<typeof JSON.parse> {
  try {
    return JSON.parse(text)
  } catch {
    // The parser's own message quotes the text.
    throw new UnreadableRecord('a record is garbled')
  }
}

export const databasePath = (dataDir: string): string => join(dataDir, 'flotilla.db')

/** Null for an error that is not the data folder's fault. */
export function diagnose(error: unknown, dataDir: string): StoreError | null {
  if (error instanceof StoreError) return error
  const code = error instanceof Sqlite.SqliteError ? error.code : ''
  const garbled = error instanceof UnreadableRecord || (code && messageOf(error) === 'malformed JSON')
  if (garbled || /^SQLITE_(CORRUPT|NOTADB)/.test(code)) return damaged(dataDir, messageOf(error), error)
  if (code === 'SQLITE_FULL') return full(dataDir, error)
  // SQLite has the same few codes for a full disk, a read-only one and a failing one.
  if (/^SQLITE_(IOERR|CANTOPEN|READONLY|PERM)/.test(code))
    return folderFault(dataDir) ?? unwritable(databasePath(dataDir), error)
  return null
}

/** The same for a write to a file of the data folder, where every error is its fault. */
export function writeFault(error: unknown, dataDir: string): StoreError {
  if (hasCode(error, 'ENOSPC', 'EDQUOT')) return full(dataDir, error)
  return diagnose(error, dataDir) ?? unwritable(dataDir, error)
}

/** It writes, since neither permission bits nor the free space tell of quotas and mounts. */
export function folderFault(dataDir: string): StoreError | null {
  const probe = join(dataDir, 'space-check')
  try {
    mkdirSync(dataDir, { recursive: true, mode: 0o700 })
    try {
      writeFileSync(probe, Buffer.alloc(PROBE_BYTES), { flush: true })
    } finally {
      rmSync(probe, { force: true })
    }
    return null
  } catch (error) {
    return writeFault(error, dataDir)
  }
}

/** On a full disk, drops saved model state, which is large and only a cache. Returns whether to try again. */
export function madeRoom(error: unknown, dataDir: string): boolean {
  const states = join(dataDir, 'states')
  if (!existsSync(states) || diagnose(error, dataDir)?.fault !== 'full') return false
  try {
    rmSync(states, { recursive: true })
    return true
  } catch {
    // Windows keeps a file that is open.
    return false
  }
}

export function damaged(dataDir: string, why: string, cause?: unknown): StoreError {
  return new StoreError(
    'damaged',
    `The database is damaged: ${databasePath(dataDir)} cannot be read (${why}). Repair it in the app, or with "flotilla repair".`,
    cause,
  )
}

function full(dataDir: string, cause: unknown): StoreError {
  return new StoreError(
    'full',
    `The disk is full, so nothing can be saved in ${dataDir}. Free some space, then try again.`,
    cause,
  )
}

function unwritable(path: string, cause: unknown): StoreError {
  return new StoreError(
    'unwritable',
    `${path} cannot be written to: ${causeOf(cause)}. Make it writable and try again, or name another data folder with --data-dir.`,
    cause,
  )
}
