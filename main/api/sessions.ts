import { randomBytes } from 'node:crypto'
import { API_KIND, type ApiOrigin } from '../../shared/api.ts'
import type { Outcome, Progress, SessionEvent } from '../../shared/events.ts'
import { EMPTY_SESSION, type SessionState } from '../../shared/session-state.ts'
import { WorkQueues } from '../base/work-queue.ts'
import type { Fleet } from '../fleet/fleet.ts'
import { payOpenCall } from '../fleet/recovery.ts'
import type { Session } from '../fleet/session.ts'
import { SessionLog } from '../fleet/session-log.ts'
import type { Match } from '../store/api-records.ts'
import { eraseFromCopies } from '../store/backups.ts'
import { CallIndex, INDEX_LIMITS } from './call-index.ts'

/** Past the first number, the oldest logs of stand-alone calls go, down to the second. */
export const STAND_ALONE = { most: 48, kept: 32 }

/** Where one call is logged: in a session on the rail, or for a stand-alone call in a log that nothing shows. */
export interface Place {
  log: SessionLog
  progress(progress: Progress): void
  /** Logs the outcome when there is one. Until then, stopping or deleting the session aborts the controller. */
  attend(controller: AbortController, outcome: Promise<Outcome>): Promise<void>
}

const randomId = (prefix: string): string => `${prefix}-${randomBytes(6).toString('hex')}`

/** Keeps the call index and the stored sessions alike: what one forgets, the other does too. */
export class ApiSessions {
  index = new CallIndex()
  readonly #fleet: Fleet
  readonly #log: (text: string) => void
  readonly #byName = new Map<string, Session>()
  /** The least recently used first. */
  readonly #alone = new Map<string, SessionLog>()
  readonly #busy = new Set<SessionLog>()
  readonly #queues = new WorkQueues()

  constructor(fleet: Fleet, log: (text: string) => void) {
    this.#fleet = fleet
    this.#log = log
    for (const { id, state } of fleet.host.store.standAlone())
      fleet.host.store.health.despite(() => payOpenCall(this.#addAlone(id, state)))
    this.#rebuild()
    fleet.subscribe((push) => {
      if (push.type !== 'event' || push.event.type !== 'deleted') return
      if (push.event.deleted) this.#forget(push.session)
      else if (fleet.find(push.session)?.log.state.api) this.#rebuild(push.session)
    })
  }

  /** Null when the call stands alone. */
  group(explicit: string | null, prefixes: string[], infer: boolean): ApiOrigin | null {
    if (explicit !== null) return { name: explicit, source: 'explicit' }
    return infer ? { name: this.index.infer(prefixes) ?? randomId('auto'), source: 'inferred' } : null
  }

  /** A session's calls run one at a time, in the order of their arrival. */
  async inOrder<Value>(origin: ApiOrigin | null, work: () => Promise<Value>): Promise<Value> {
    return origin === null ? work() : this.#queues.run(origin.name, work)
  }

  match(origin: ApiOrigin | null, links: string[]): Match | null {
    return this.#fleet.host.store.api.match(links, (origin && this.#byName.get(origin.name)?.id) ?? null)
  }

  place(origin: ApiOrigin | null, match: Match | null, title: string): Place {
    if (origin === null) return this.#placeAlone(match)
    const session = this.#byName.get(origin.name) ?? this.#create(origin, title)
    return {
      log: session.log,
      progress: (progress) => session.setProgress(progress),
      attend: (controller, outcome) => session.tasks.attend(controller, outcome),
    }
  }

  /** The call's record is stored, and the model is about to be called. */
  began({ state: { api } }: SessionLog, callId: string, prompt: string): void {
    const call = this.#fleet.host.store.api.call(callId)
    if (call === undefined || api === undefined || api.source === 'none') return
    const forgotten = this.#byName.get(this.index.add(api, prompt, call) ?? '')
    if (forgotten) this.#erase(forgotten)
  }

  ended({ id, state: { api } }: SessionLog, callId: string): void {
    const { store } = this.#fleet.host
    const call = store.api.call(callId)
    if (call && api) this.index.settle(api.name, call)
    try {
      store.api.prune(id, INDEX_LIMITS.calls)
      if (this.#alone.size > STAND_ALONE.most) this.eraseAlone(STAND_ALONE.kept)
    } catch (error) {
      this.#log(`Old calls of the local API were not removed: ${error}`)
    }
  }

  /** How many conversations of stand-alone calls are stored. */
  get alone(): number {
    return this.#alone.size
  }

  /** Erases all of those but the last `kept`, and any whose call is running. */
  eraseAlone(kept = 0): void {
    const { store, engines, dataDir } = this.#fleet.host
    const old = [...this.#alone.values()].slice(0, this.alone - kept).filter((log) => !this.#busy.has(log))
    if (old.length === 0) return
    const ids = old.map(({ id }) => id)
    for (const id of ids) engines.forget(id)
    eraseFromCopies(dataDir, ids)
    store.erase(ids)
    for (const log of old) {
      log.markErased()
      this.#alone.delete(log.id)
    }
  }

  #create(api: ApiOrigin, title: string): Session {
    const fleet = this.#fleet
    // A client's own id may be any text, and a session's id names files.
    const own = api.source === 'inferred' && /^auto-[\da-f]{12}$/.test(api.name) && !fleet.has(api.name)
    const session = fleet.adopt(own ? api.name : randomId('api'), [
      createdEvent(api),
      { type: 'titled', title: api.source === 'explicit' ? api.name : title, by: 'prompt' },
    ])
    this.#byName.set(api.name, session)
    return session
  }

  /** A continuation joins the log that has its history, which then need not be copied and is still in its slot. */
  #placeAlone(match: Match | null): Place {
    let log = this.#alone.get(match?.log ?? '')
    if (log === undefined || this.#busy.has(log)) {
      log = this.#addAlone(randomId('api'), EMPTY_SESSION)
      log.record(createdEvent({ name: '', source: 'none' }))
    }
    const taken = log
    this.#alone.delete(taken.id)
    this.#alone.set(taken.id, taken)
    return {
      log: taken,
      progress: () => undefined,
      attend: async (_controller, outcome) => {
        this.#busy.add(taken)
        taken.recordAnyway({ type: 'task-ended', ...(await outcome) })
        this.#busy.delete(taken)
      },
    }
  }

  #addAlone(id: string, state: SessionState): SessionLog {
    const log = new SessionLog(id, state, this.#fleet.host, () => undefined)
    this.#alone.set(id, log)
    return log
  }

  /** A session that was just `restored` counts as the last used, or a full index would erase it again. */
  #rebuild(restored?: string): void {
    const nameOf = ({ log }: Session): string => log.state.api?.name ?? ''
    const sessions = this.#fleet.sessions().filter(({ log }) => log.state.api)
    // If a deleted session's name was taken before it was restored, the newer one keeps it. Both keep their rows.
    const named = new Map(sessions.map((session) => [nameOf(session), session]))
    const last = sessions.find(({ id }) => id === restored)?.log.state.api?.name
    this.index = new CallIndex()
    const calls = this.#fleet.host.store.api
      .calls()
      .filter(({ origin, log }) => named.get(origin.name)?.id === log)
    const recent = [
      ...(last === undefined ? [] : [last]),
      ...calls.map(({ origin }) => origin.name).reverse(),
    ]
    const kept = new Set([...new Set(recent)].slice(0, INDEX_LIMITS.sessions))
    for (const { origin, prompt, call } of calls)
      if (kept.has(origin.name)) this.index.add(origin, prompt, call)
    if (last !== undefined) this.index.read(last)
    this.#byName.clear()
    for (const session of sessions) {
      if (kept.has(nameOf(session))) this.#byName.set(nameOf(session), session)
      else this.#erase(session)
    }
  }

  #forget(id: string): void {
    const [name] = [...this.#byName].find(([, session]) => session.id === id) ?? []
    if (name === undefined) return
    this.#byName.delete(name)
    this.index.forget(name)
  }

  #erase({ id }: Session): void {
    this.#fleet
      .delete(id, { atOnce: true })
      .catch((error: unknown) => this.#log(`Session ${id} was not erased: ${error}`))
  }
}

function createdEvent(api: ApiOrigin): SessionEvent {
  const origin = { project: null, parent: null, scratch: false, overlay: { tools: [] } }
  return { type: 'session-created', ...origin, mode: 'plan', kind: API_KIND, api }
}
