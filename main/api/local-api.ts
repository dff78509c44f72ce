import { randomBytes } from 'node:crypto'
import { once } from 'node:events'
import type { Server } from 'node:http'
import type { AddressInfo } from 'node:net'
import type { ApiDay, ApiFailure, ApiStatus } from '../../shared/api.ts'
import { FlotillaError, messageOf } from '../../shared/errors.ts'
import type { Usage } from '../../shared/events.ts'
import { utcDay } from '../../shared/limits.ts'
import { choiceName } from '../../shared/model-name.ts'
import type { Settings } from '../../shared/settings.ts'
import { Throttle } from '../base/throttle.ts'
import type { Fleet } from '../fleet/fleet.ts'
import { ApiError } from './errors.ts'
import { ApiSessions } from './sessions.ts'

type NameOf = (settings: Settings) => string | null

const TOKEN_KEY = 'api-token'
const DAY_KEY = 'api-day'
const MAX_FAILURES = 5
const REPORT_MS = 250
/** How long closing waits for clients to take their last error. */
const FAREWELL_MS = 1_000

/** Listens on loopback for as long as the settings say so. */
export class LocalApi {
  readonly #fleet: Fleet
  readonly #log: (text: string) => void
  readonly #nameOf: NameOf
  readonly #sessions: ApiSessions
  readonly #calls = new Map<AbortController, Promise<unknown>>()
  readonly #listeners = new Set<() => void>()
  readonly #changes = new Throttle(REPORT_MS, () => {
    for (const listener of this.#listeners) listener()
  })
  #listening: { server: Server; wanted: number; url: string } | null = null
  #error: string | null = null
  #failures: ApiFailure[] = []
  #reviewed = Promise.resolve()
  #closed = false

  constructor(fleet: Fleet, log: (text: string) => void, nameOf: NameOf = choiceName) {
    this.#nameOf = nameOf
    this.#fleet = fleet
    this.#log = log
    this.#sessions = new ApiSessions(fleet, log)
    fleet.onRedraw(() => void this.review())
    void this.review()
  }

  get status(): ApiStatus {
    return {
      url: this.#listening?.url ?? null,
      error: this.#error,
      token: this.#token(),
      tokenFromEnvironment: environmentToken() !== null,
      today: this.#today(),
      failures: this.#failures,
      standAlone: this.#sessions.alone,
    }
  }

  onChange(listener: () => void): void {
    this.#listeners.add(listener)
  }

  /** Starts, moves or ends the server to suit the settings. What goes wrong is in the status. */
  review(): Promise<void> {
    this.#reviewed = this.#reviewed.then(async () => {
      const before = [this.#listening, this.#error]
      this.#error = await this.#follow().then(() => null, messageOf)
      if (before[0] !== this.#listening || before[1] !== this.#error) this.#changes.changed()
    })
    return this.#reviewed
  }

  /** The old token stops working at once. Calls that are running go on. */
  renewToken(): void {
    if (environmentToken() !== null)
      throw new FlotillaError(
        'input',
        'FLOTILLA_API_TOKEN sets the token. Change it there, and start Flotilla again.',
      )
    this.#newToken()
    this.#changes.changed()
  }

  eraseStandAlone(): void {
    this.#sessions.eraseAlone()
    // An endpoint's refusal can quote the call.
    this.#failures = []
    this.#changes.changed()
  }

  async close(): Promise<void> {
    this.#closed = true
    await this.review()
    this.#changes.cancel()
    this.#listeners.clear()
  }

  async #follow(): Promise<void> {
    const { api, api_port: port } = this.#fleet.host.settings().settings
    const wanted = api && !this.#closed ? port : null
    if (wanted === (this.#listening?.wanted ?? null)) return
    await this.#stop()
    if (wanted !== null) await this.#listen(wanted)
  }

  async #listen(port: number): Promise<void> {
    const { apiServer } = await import('./routes.ts')
    const server = apiServer({
      host: this.#fleet.host,
      sessions: this.#sessions,
      modelName: () => this.#nameOf(this.#fleet.host.settings().settings),
      token: () => this.#token(),
      track: (controller, call) => this.#track(controller, call),
      onSpent: (usage) => this.#count(usage),
      onFailure: ({ status, message }) => {
        const failure = { at: this.#fleet.host.now(), status, message }
        this.#failures = [failure, ...this.#failures].slice(0, MAX_FAILURES)
        this.#changes.changed()
      },
    })
    try {
      await once(server.listen(port, '127.0.0.1'), 'listening')
    } catch (error) {
      const busy = error instanceof Error && 'code' in error && error.code === 'EADDRINUSE'
      const cause = busy ? 'is in use by another program' : `cannot be used (${messageOf(error)})`
      throw new Error(`Port ${port} ${cause}. Choose another port.`)
    }
    server.on('error', (error) => this.#log(`The local API's socket failed: ${error.message}`))
    this.#listening = {
      server,
      wanted: port,
      url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    }
  }

  async #stop(): Promise<void> {
    if (this.#listening === null) return
    const { server } = this.#listening
    this.#listening = null
    const closed = new Promise((resolve) => server.close(resolve))
    for (const controller of this.#calls.keys()) controller.abort(closing())
    while (this.#calls.size > 0) await Promise.all(this.#calls.values())
    // Each answer is written by the next turn of the loop, and its connection is then idle.
    setImmediate(() => server.closeIdleConnections())
    const timer = setTimeout(() => server.closeAllConnections(), FAREWELL_MS)
    await closed
    clearTimeout(timer)
  }

  #track(controller: AbortController, call: Promise<unknown>): void {
    if (this.#listening === null) controller.abort(closing())
    const end = (): void => {
      this.#calls.delete(controller)
      this.#changes.changed()
    }
    this.#calls.set(controller, call.then(end, end))
    this.#fleet.apiCalls.add(call)
  }

  /** It is kept in the database, which no sandboxed command can see, and not in a file that people share. */
  #token(): string {
    return environmentToken() ?? this.#fleet.host.store.recall(TOKEN_KEY) ?? this.#newToken()
  }

  #newToken(): string {
    const token = `flo-${randomBytes(20).toString('hex')}`
    this.#fleet.host.store.remember(TOKEN_KEY, token)
    return token
  }

  #today(): ApiDay {
    const { store, now } = this.#fleet.host
    const day = utcDay(now())
    const stored: ApiDay | null = store.recallJson(DAY_KEY)
    return stored?.day === day ? stored : { day, calls: 0, input: 0, cached: 0, output: 0 }
  }

  #count(usage: Usage): void {
    const sum = this.#today()
    sum.calls += 1
    for (const key of ['input', 'cached', 'output'] as const) sum[key] += usage[key] ?? 0
    this.#fleet.host.store.remember(DAY_KEY, JSON.stringify(sum))
    this.#changes.changed()
  }
}

function environmentToken(): string | null {
  return process.env.FLOTILLA_API_TOKEN?.trim() || null
}

function closing(): ApiError {
  return new ApiError(503, 'server_closed', 'The local API was closed before the reply had ended.')
}
