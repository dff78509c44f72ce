import { randomBytes } from 'node:crypto'
import { FlotillaError } from '../../shared/errors.ts'
import type { SessionEvent } from '../../shared/events.ts'
import type { Limits } from '../../shared/limits.ts'
import type { ModelChoice } from '../../shared/models.ts'
import { wasInterrupted } from '../../shared/outcome.ts'
import type { SessionRow } from '../../shared/rail.ts'
import { EMPTY_SESSION, type SessionState } from '../../shared/session-state.ts'
import type { Mode } from '../../shared/settings.ts'
import { Gate } from '../engine/gate.ts'
import { McpServers } from '../extensions/mcp/servers.ts'
import type { Places } from '../extensions/places.ts'
import { ImageReader } from '../images/reader.ts'
import { ImageStore } from '../images/store.ts'
import { Spend } from '../limits/spend.ts'
import { Alarm } from './alarm.ts'
import { ApiCalls } from './api-calls.ts'
import { Battery } from './battery.ts'
import { forkInto } from './branching.ts'
import { placesIn } from './briefing.ts'
import { eraseSession } from './erase.ts'
import { Histories } from './histories.ts'
import type { FleetEvent, FleetHost, SessionHost } from './host.ts'
import { defaultLimits, type NewSession, planSession } from './new-session.ts'
import { isQueueHeld } from './queue.ts'
import { Session } from './session.ts'
import { Trash } from './trash.ts'
import { Warming } from './warming.ts'
import { Worktrees } from './worktrees.ts'

const MINUTE_MS = 60_000

/** Every session of a data folder. Only the folder's owner has one. */
export class Fleet {
  readonly apiCalls = new ApiCalls()
  readonly #host: SessionHost
  readonly #sessions = new Map<string, Session>()
  readonly #listeners = new Set<(event: FleetEvent) => void>()
  readonly #redrawListeners = new Set<() => void>()
  readonly #trash = new Trash((session) => this.#erase(session))
  readonly #warming: Warming
  #asleepAfterMs = 0
  /** Rings when the first idle session falls asleep. */
  readonly #nextSleep = new Alarm(
    () => this.#host.now(),
    () => this.redraw(),
  )

  constructor(host: FleetHost) {
    const images = new ImageStore(host.dataDir, host.store.references, host.now)
    this.#host = {
      ...host,
      gate: new Gate(),
      battery: new Battery(),
      spend: new Spend(),
      histories: new Histories(host, this.#sessions),
      images,
      reader: new ImageReader(host.dataDir, images, host.vision),
      mcp: new McpServers(host.dataDir),
      worktrees: new Worktrees(host.dataDir),
      asleepAfterMs: () => this.#asleepAfterMs,
      publish: (event) => this.#publish(event),
    }
    this.#warming = new Warming(this.#host)
    for (const { id, state } of host.store.sessions())
      this.#add(id, state, this.#sessions.get(state.parent ?? '') ?? null)
    this.#host.histories.recover()
    this.#eraseClosed()
    host.store.health.despite(() => host.store.scrubber.resume())
    host.store.health.despite(() => this.images.sweep())
    this.worktrees.sweep((id) => this.#sessions.has(id))
    for (const { tasks } of this.#sessions.values()) tasks.recover()
    for (const { children } of this.#sessions.values()) children.recover()
    host.store.health.onRetry(() => {
      for (const { tasks } of this.#sessions.values()) tasks.catchUp()
    })
    this.redraw()
  }

  get host(): SessionHost {
    return this.#host
  }

  get worktrees(): Worktrees {
    return this.#host.worktrees
  }

  get reader(): ImageReader {
    return this.#host.reader
  }

  get images(): ImageStore {
    return this.#host.images
  }

  get mcp(): McpServers {
    return this.#host.mcp
  }

  get paused(): boolean {
    return this.#host.gate.paused
  }

  /** Whether any session has a task running. */
  get working(): boolean {
    return this.#sessions.values().some(({ tasks }) => tasks.running !== null)
  }

  /** Whether any task or API call is running that neither a pause nor the battery holds. */
  get advancing(): boolean {
    const free = (session: Session): boolean =>
      session.tasks.running !== null && !this.#host.battery.holds(session)
    return !this.paused && (this.apiCalls.running || this.#sessions.values().some(free))
  }

  /** Whether any API call runs, or any task that is not waiting for the user. */
  get wantsModel(): boolean {
    const wants = ({ tasks, log }: Session): boolean => tasks.running !== null && log.state.ask === null
    return this.apiCalls.running || this.#sessions.values().some(wants)
  }

  /** Oldest first. */
  rows(): SessionRow[] {
    return this.sessions().map((session) => session.row)
  }

  /** Oldest first. */
  sessions(): Session[] {
    return [...this.#sessions.values()].filter((session) => !session.deleted)
  }

  /** Whether it has not been erased. It may be deleted. */
  has(id: string): boolean {
    return this.#sessions.has(id)
  }

  find(id: string): Session | undefined {
    const session = this.#sessions.get(id)
    return session?.deleted ? undefined : session
  }

  get(id: string): Session {
    const session = this.find(id)
    if (session === undefined) throw new FlotillaError('input', `There is no session ${id}.`)
    return session
  }

  /** Creates a session together with its first prompt. */
  start(wanted: NewSession): { session: Session; promptId: string } {
    const { text, settings, apiKey, attachments } = wanted
    const firstEvents = planSession(this.#host, wanted)
    let promptId = ''
    const session = this.#create(null, (created) => {
      promptId = created.tasks.send(text, { settings, apiKey, attachments, before: firstEvents(created) })
    })
    return { session, promptId }
  }

  /** What a new session in the project starts with. */
  defaultLimits(project: string | null): Limits {
    return defaultLimits(this.#host, project)
  }

  /** Where a new session would find its instructions, skills and memory. */
  places(project: string | null): Places {
    return placesIn(this.#host, project)
  }

  /** The tools that a new session would have, with no session stored. */
  spareToolbox(project: string, mode: Mode): Session['toolbox'] {
    const relations = { parent: null, create: this.#create.bind(this) }
    return new Session('spare', { ...EMPTY_SESSION, project, mode }, this.#host, relations).toolbox
  }

  fork(id: string, messageId?: string): Session {
    const source = this.get(id)
    return this.#create(null, (target) => forkInto(target, source, messageId))
  }

  /** The user is writing a prompt for this session, or with null for a new one on this model. */
  async typingIn(id: string | null, model?: ModelChoice | null): Promise<void> {
    const session = id === null ? null : this.find(id)
    if (session !== undefined && !this.paused) await this.#warming.typingIn(session, model)
  }

  /** Creates a session that has no prompt, out of its first events. */
  adopt(id: string, events: SessionEvent[]): Session {
    return this.#create(null, ({ log }) => log.record(...events), id)
  }

  /** `atOnce` leaves no time for an undo. */
  delete(id: string, { atOnce = false } = {}): Promise<void> {
    return this.#trash.add(this.get(id), atOnce)
  }

  restore(id: string): void {
    this.#trash.restore(id)
  }

  /** Holds every task before its next turn or call, and a local model between tokens. Commands run on. */
  setPaused(paused: boolean): void {
    this.#host.gate.setPaused(paused)
    this.#host.engines.setPaused(paused)
    this.redraw()
  }

  /** While it is set, the tasks of sessions that are not shown wait before their next turn or call. */
  saveBattery(saving: boolean): void {
    this.#host.battery.set(saving)
  }

  /** Sends the rows that time or the settings have changed. */
  redraw(): void {
    this.#asleepAfterMs = this.#host.settings().settings.asleep_minutes * MINUTE_MS
    this.#host.spend.review()
    this.mcp.review()
    this.#nextSleep.cancel()
    for (const session of this.sessions()) {
      session.notice({ type: 'fleet-changed' })
      this.#planSleep(session.row)
    }
    for (const listener of this.#redrawListeners) listener()
  }

  /** Hears of what no session's log has: a pause or its end, new settings, the machine waking. */
  onRedraw(listener: () => void): () => void {
    this.#redrawListeners.add(listener)
    return () => this.#redrawListeners.delete(listener)
  }

  /** Starts the prompts that were accepted but never began. Those behind an interrupted task wait with it. */
  startQueued(): void {
    for (const { log, tasks } of this.sessions()) {
      if (!isQueueHeld(log.state) && !wasInterrupted(log.state.task?.outcome)) tasks.startNext()
    }
  }

  subscribe(listener: (event: FleetEvent) => void): () => void {
    this.#listeners.add(listener)
    return () => this.#listeners.delete(listener)
  }

  /** Interrupts every task, and resolves when no command is left running. */
  async close(): Promise<void> {
    const sessions = [...this.#sessions.values()]
    this.#trash.close()
    await Promise.all(sessions.map(({ tasks }) => tasks.close()))
    await Promise.all([this.mcp.close(), ...sessions.map((session) => session.stopJobs())])
    this.#nextSleep.cancel()
    this.#host.store.health.retry()
    this.#eraseClosed()
    this.images.close()
    await this.reader.close()
    await this.#host.histories.close()
    await this.worktrees.settled()
    await this.#host.store.scrubber.finish()
  }

  #add(id: string, state: SessionState, parent: Session | null): Session {
    const session = new Session(id, state, this.#host, { parent, create: (...args) => this.#create(...args) })
    this.#sessions.set(id, session)
    parent?.children.sessions.push(session)
    return session
  }

  #create(
    parent: Session | null,
    begin: (session: Session) => void,
    id = randomBytes(6).toString('hex'),
  ): Session {
    const session = this.#add(id, EMPTY_SESSION, parent)
    try {
      begin(session)
      return session
    } catch (error) {
      if (session.log.state === EMPTY_SESSION) this.#forget(session)
      throw error
    }
  }

  #forget(session: Session): void {
    for (const { id } of session.tree) this.#sessions.delete(id)
    const siblings = session.parent?.children.sessions
    if (siblings?.includes(session)) siblings.splice(siblings.indexOf(session), 1)
  }

  #erase(session: Session): void {
    eraseSession(session)
    this.#forget(session)
  }

  /** Neither an undo nor a scratch session outlasts the app. */
  #eraseClosed(): void {
    for (const session of this.#sessions.values()) {
      if (session.log.state.deleted || session.log.state.scratch)
        this.#host.store.health.despite(() => this.#erase(session))
    }
  }

  #publish(event: FleetEvent): void {
    if (event.type === 'row') this.#planSleep(event.row)
    for (const listener of this.#listeners) listener(event)
  }

  #planSleep({ id, mark }: SessionRow): void {
    if (mark === 'idle')
      this.#nextSleep.setFor((this.#sessions.get(id)?.log.state.activeAt ?? 0) + this.#asleepAfterMs)
  }
}
