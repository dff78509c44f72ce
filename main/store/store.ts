import { dirname } from 'node:path'
import type { SearchHit } from '../../shared/commands.ts'
import { FlotillaError, messageOf } from '../../shared/errors.ts'
import type { LoggedEvent } from '../../shared/events.ts'
import type { Frame, Message } from '../../shared/messages.ts'
import type { SessionState } from '../../shared/session-state.ts'
import { ApiRecords } from './api-records.ts'
import type { Database } from './database.ts'
import { Days } from './days.ts'
import { madeRoom, parseStored, StoreError } from './faults.ts'
import { FileEvents } from './file-events.ts'
import { Health } from './health.ts'
import { indexEvent } from './indexes.ts'
import { type EventRow, LogPages, NOT_REPEATED, toEvent } from './log-pages.ts'
import { Projects } from './projects.ts'
import { readingSpeed } from './reading-speed.ts'
import { References } from './references.ts'
import { Scrubber } from './scrubber.ts'
import { recentPrompts, searchPassages } from './search.ts'
import type { SeenFiles } from './sightings.ts'
import { seenFilesOf } from './sightings.ts'
import { readStates } from './states.ts'

/** Raise it when `SessionState` or its fold changes. Stored states are then folded again from the log. */
export const STATE_VERSION = 5

/** Sessions and their logs. Every write is on disk when its method returns. */
export class Store {
  readonly health: Health
  readonly projects: Projects
  readonly days: Days
  readonly api: ApiRecords
  readonly files: FileEvents
  readonly references: References
  readonly scrubber: Scrubber
  readonly pages: LogPages
  readonly #db: Database

  constructor(db: Database) {
    this.#db = db
    this.health = new Health(dirname(db.name))
    this.projects = new Projects(db, (work) => this.#write(work))
    this.days = new Days(db)
    this.scrubber = new Scrubber(db)
    this.pages = new LogPages(db)
    this.api = new ApiRecords(db, (work) => this.#write(work))
    this.references = new References(db, (work) => this.#write(work))
    this.files = new FileEvents(db, (work) => this.#write(work))
  }

  /** Oldest first. The logs of stand-alone API calls are no sessions. */
  sessions(): { id: string; state: SessionState }[] {
    // With no condition on the states, since SQLite would fail at a garbled one.
    const all = readStates(this.#db, STATE_VERSION, this, 'ORDER BY rowid')
    return all.filter(({ state }) => state.api?.source !== 'none')
  }

  /** The logs of stand-alone API calls, the least recently used first. */
  standAlone(): { id: string; state: SessionState }[] {
    const which = "WHERE state ->> '$.api.source' = 'none' ORDER BY state ->> 'activeAt'"
    return readStates(this.#db, STATE_VERSION, this, which)
  }

  /** Whether a session or a stand-alone call has a log under this id. */
  has(id: string): boolean {
    return this.#db.prepare('SELECT 1 FROM sessions WHERE id = ?').get(id) !== undefined
  }

  /** Appends all the events or none. `state` is the session's state after them. */
  append(sessionId: string, events: LoggedEvent[], state: SessionState): void {
    const db = this.#db
    this.#write(() => {
      db.prepare(
        `INSERT INTO sessions (id, state, state_version) VALUES (?, ?, ?)
         ON CONFLICT (id) DO UPDATE SET state = excluded.state, state_version = excluded.state_version`,
      ).run(sessionId, JSON.stringify(state), STATE_VERSION)
      const insert = db.prepare('INSERT INTO events (session_id, at, type, data) VALUES (?, ?, ?, ?)')
      for (const event of events) {
        const { at, type, ...data } = event
        indexEvent(
          db,
          sessionId,
          insert.run(sessionId, at, type, JSON.stringify(data)).lastInsertRowid,
          event,
        )
        if (event.type === 'turn-ended') this.days.add(event, state.project)
      }
    })
  }

  /** The session's log, less the streamed text that a whole message has since repeated. */
  events(sessionId: string): LoggedEvent[] {
    return this.#db
      .prepare<[string], EventRow>(
        `SELECT seq, at, type, data FROM events WHERE session_id = ? AND ${NOT_REPEATED} ORDER BY seq`,
      )
      .all(sessionId)
      .map(toEvent)
  }

  frame(frameId: string): Frame {
    const row = this.#db
      .prepare<[string], { data: string }>('SELECT data FROM frames JOIN events USING (seq) WHERE id = ?')
      .get(frameId)
    if (row === undefined) throw new FlotillaError('store', `The database has no frame ${frameId}.`)
    return parseStored(row.data).frame
  }

  /** The messages from the start of a frame down to `headId`. */
  branch(headId: string): Message[] {
    return this.#db
      .prepare<[string], { data: string }>(
        `WITH RECURSIVE branch AS (
           SELECT * FROM messages WHERE id = ?
           UNION ALL SELECT messages.* FROM messages JOIN branch ON messages.id = branch.parent_id)
         SELECT data FROM branch JOIN events USING (seq) ORDER BY seq`,
      )
      .all(headId)
      .map(({ data }) => parseStored(data).message)
  }

  /** Gives copied messages the token ids of their originals. `copies` maps an original's id to its copy's. */
  copyLedger(fromFrame: string, toFrame: string, copies: Map<string, string>): void {
    const db = this.#db
    this.#write(() => {
      db.prepare(
        'INSERT INTO frame_openings SELECT ?, model, hash FROM frame_openings WHERE frame_id = ?',
      ).run(toFrame, fromFrame)
      db.prepare(
        `INSERT INTO ledger SELECT ?, model, copy.value, tokens
         FROM json_each(?) AS copy JOIN ledger ON message_id = copy.key AND frame_id = ?`,
      ).run(toFrame, JSON.stringify(Object.fromEntries(copies)), fromFrame)
    })
  }

  /** Removes sessions. The scrubber then takes what is left of their words out of the database's files. */
  erase(sessionIds: string[]): void {
    const db = this.#db
    this.#write(() => {
      db.prepare('DELETE FROM sessions WHERE id IN (SELECT value FROM json_each(?))').run(
        JSON.stringify(sessionIds),
      )
      db.exec('DELETE FROM seen_texts WHERE hash NOT IN (SELECT hash FROM sightings WHERE hash NOT NULL)')
      db.exec('DELETE FROM openings WHERE hash NOT IN (SELECT hash FROM frame_openings)')
      this.scrubber.request()
    })
  }

  /** Whether any of the sessions has saved a memory, which outlives it. */
  savedMemories(sessionIds: string[]): boolean {
    const query = `SELECT 1 FROM events WHERE session_id IN (SELECT value FROM json_each(?)) AND type = 'message'
      AND data ->> '$.message.name' = 'memory' AND data ->> '$.message.text' LIKE 'It is remembered %'`
    return this.#db.prepare(query).get(JSON.stringify(sessionIds)) !== undefined
  }

  seenFiles(sessionId: string): SeenFiles {
    return seenFilesOf(this.#db, sessionId, (work) => this.#write(work))
  }

  readingSpeed(sessionId: string): number | null {
    return readingSpeed(this.#db, sessionId)
  }

  search(query: string): SearchHit[] {
    return searchPassages(this.#db, query)
  }

  recentPrompts(sessionId: string | null): string[] {
    return recentPrompts(this.#db, sessionId)
  }

  draft(sessionId: string): string {
    return (
      this.health.held(`draft ${sessionId}`) ??
      this.#db.prepare<[string], { draft: string }>('SELECT draft FROM sessions WHERE id = ?').get(sessionId)
        ?.draft ??
      ''
    )
  }

  /** Like `remember`, it never fails: what the disk refuses is held in memory until it can be written. */
  saveDraft(sessionId: string, text: string): void {
    this.health.writeOrHold(`draft ${sessionId}`, text, () =>
      this.#write(() => this.#db.prepare('UPDATE sessions SET draft = ? WHERE id = ?').run(text, sessionId)),
    )
  }

  recall(key: string): string | null {
    try {
      const select = this.#db.prepare<[string], string>('SELECT value FROM local_state WHERE key = ?').pluck()
      return this.health.held(key) ?? select.get(key) ?? null
    } catch (error) {
      // The app does without any of them, and must open to offer the repair.
      if (this.health.explain(error) === error) throw error
      return null
    }
  }

  /** A garbled value is as good as none. */
  recallJson(key: string): ReturnType<typeof JSON.parse> {
    const text = this.recall(key)
    try {
      return JSON.parse(text ?? 'null')
    } catch {
      return null
    }
  }

  remember(key: string, value: string): void {
    this.health.writeOrHold(key, value, () =>
      this.#write(() => this.#db.prepare('INSERT OR REPLACE INTO local_state VALUES (?, ?)').run(key, value)),
    )
  }

  #write(work: () => void): void {
    // A full disk rolls back the outermost transaction, so only that one can be tried again.
    const outermost = !this.#db.inTransaction
    try {
      this.#db.transaction(work)()
    } catch (error) {
      if (outermost && madeRoom(error, dirname(this.#db.name))) {
        this.#write(work)
        return
      }
      const found = this.health.explain(error)
      if (found instanceof StoreError) throw found
      throw new FlotillaError('store', `${this.#db.name} cannot be written: ${messageOf(error)}.`, {
        cause: error,
      })
    }
  }
}
