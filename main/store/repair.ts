/** Replaces a damaged database with one made of all that can be read of it, and of the backup. */
import { existsSync } from 'node:fs'
import Sqlite from 'better-sqlite3'
import type { SessionState } from '../../shared/session-state.ts'
import { counted } from '../../shared/wording.ts'
import {
  backUp,
  backupPath,
  clearScratch,
  putInPlace,
  removeDatabase,
  scratchPath,
  setAside,
} from './backups.ts'
import { checkedFormat, type Database, migrate, openDatabase } from './database.ts'
import { databasePath, diagnose, writeFault } from './faults.ts'
import { takeOwnership } from './owner.ts'
import { Replay } from './replay.ts'
import { copyRows, openScratch, type Salvage, salvage, tablesOf } from './salvage.ts'
import { STATE_VERSION } from './store.ts'

export interface Repair {
  sessions: number
  /** How many of them have gaps. */
  partial: number
  eventsLost: boolean
  usedBackup: boolean
  /** Where the damaged file is now. Null if there was none. */
  setAside: string | null
}

/** Reads all of it, so it is for when the user asks. A folder that has only a backup is not sound. */
export function isSound(dataDir: string): boolean {
  if (!existsSync(databasePath(dataDir))) return backupPath(dataDir) === null
  let db: Database | undefined
  try {
    db = new Sqlite(databasePath(dataDir), { readonly: true })
    if (checkedFormat(db) < 1) return false
    const garbled = db.prepare(
      `SELECT 1 FROM events WHERE NOT json_valid(data)
       UNION ALL SELECT 1 FROM sessions WHERE NOT json_valid(state) OR NOT json_valid(comments)
       UNION ALL SELECT 1 FROM attachments WHERE NOT json_valid(data)
       UNION ALL SELECT 1 FROM projects WHERE NOT json_valid(settings)`,
    )
    return db.pragma('integrity_check(1)', { simple: true }) === 'ok' && garbled.get() === undefined
  } catch (error) {
    const found = diagnose(error, dataDir)
    if (found && found.fault !== 'damaged') throw found
    return false
  } finally {
    db?.close()
  }
}

/** It takes the data folder. Until its last step the database is as it was, so a failure or a kill loses nothing. */
export function repairDatabase(dataDir: string): Repair {
  const release = takeOwnership(dataDir, 'repair')
  let aside: string | null = null
  try {
    const path = existsSync(databasePath(dataDir)) ? databasePath(dataDir) : null
    aside = path && setAside(dataDir)
    const made = scratchPath(dataDir, 'repaired')
    const repair = rebuild(dataDir, path, made)
    // The next step removes the write-ahead log, so from here the copy stays even if the repair fails.
    const kept = aside
    aside = null
    putInPlace(made, databasePath(dataDir))
    clearScratch(dataDir)
    renewBackup(dataDir)
    return { ...repair, setAside: kept }
  } catch (error) {
    if (aside) removeDatabase(aside)
    clearScratch(dataDir)
    throw writeFault(error, dataDir)
  } finally {
    release()
  }
}

/** In paragraphs. */
export function describeRepair({ sessions, partial, eventsLost, usedBackup, setAside }: Repair): string[] {
  const sentences = [
    sessions === 0
      ? 'No session could be read, so the new database is empty.'
      : `${counted(sessions, 'session')} recovered.`,
    sessions > 0 && !eventsLost && partial === 0 && 'No message was lost.',
    partial > 0 && `${counted(partial, 'session')} lost a part. A line in the transcript says so.`,
    usedBackup && 'The backup filled in what it could.',
    sessions > 0 && eventsLost && 'Sessions of which nothing could be read are missing.',
    'config.yaml, models and the files of your projects are untouched.',
  ]
  return [
    sentences.filter(Boolean).join(' '),
    ...(setAside
      ? [
          `The damaged file is kept as ${setAside}. It holds your sessions as they were, scratch and just deleted ones too, and stays until you remove it. Words cannot be cut out of it, so deleting one of those sessions asks to remove it.`,
        ]
      : []),
  ]
}

function rebuild(dataDir: string, path: string | null, made: string): Omit<Repair, 'setAside'> {
  const found = salvage(dataDir, path, 'found')
  let to: Database | undefined
  try {
    // Before the backup's come in, which are older than the log.
    const known = knownStates(found.db)
    const usedBackup = fillFromBackup(dataDir, found)
    to = openScratch(made)
    return { ...replayInto(to, found, known), usedBackup }
  } finally {
    to?.close()
    found.db.close()
  }
}

function replayInto(
  to: Database,
  { db: from, holed }: Salvage,
  known: Map<string, SessionState>,
): Pick<Repair, 'sessions' | 'partial' | 'eventsLost'> {
  to.pragma('foreign_keys = ON')
  migrate(to)
  const eventsLost = holed.has('events')
  const replay = new Replay(to, known)
  const log = from.prepare<[], { session_id: string; at: number; type: string; data: string }>(
    'SELECT * FROM events ORDER BY seq',
  )
  const counts = to.transaction(() => {
    for (const { session_id: id, at, type, data } of log.iterate())
      replay.add(id, { ...JSON.parse(data), type, at })
    return replay.finish(eventsLost)
  })()
  const unsent = to.prepare('UPDATE sessions SET draft = @draft, comments = @comments WHERE id = @id')
  for (const row of from.prepare('SELECT id, draft, comments FROM sessions').iterate()) unsent.run(row)
  // A reference that the log has made names an event by its new number. Other rows know more than the log does.
  for (const table of tablesOf(to).filter((name) => name !== 'events' && name !== 'sessions'))
    copyRows(from, to, table, table === 'days' || table === 'calls' ? 'REPLACE' : 'IGNORE')
  return { ...counts, eventsLost }
}

function knownStates(db: Database): Map<string, SessionState> {
  const rows = db
    .prepare<[number], { id: string; state: string }>(
      'SELECT id, state FROM sessions WHERE state_version = ?',
    )
    .all(STATE_VERSION)
  return new Map(rows.map(({ id, state }) => [id, JSON.parse(state)]))
}

/** Only tables that have lost rows are filled, or what the user has removed since would come back. */
function fillFromBackup(dataDir: string, { db, holed }: Salvage): boolean {
  const path = backupPath(dataDir)
  if (path === null || holed.size === 0) return false
  const changes = db.prepare('SELECT total_changes()').pluck()
  const before = changes.get()
  const backup = salvage(dataDir, path, 'backup').db
  try {
    for (const table of tablesOf(db)) if (holed.has(table)) copyRows(backup, db, table, 'IGNORE')
  } finally {
    backup.close()
  }
  return changes.get() !== before
}

/** The events have new numbers, so the old backup could not fill in for them again. */
function renewBackup(dataDir: string): void {
  const old = backupPath(dataDir)
  if (old === null) return
  removeDatabase(old)
  const db = openDatabase(dataDir)
  try {
    backUp(db, dataDir)
  } catch {
    // The repair stands, and the next migration makes another.
  } finally {
    db.close()
  }
}
