import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { root } from '../../build/setup/paths.ts'
import { type Core, openCore } from '../../main/core.ts'
import { forkWorker } from '../../main/engine/local/fork-worker.ts'
import type { Session } from '../../main/fleet/session.ts'
import type { SettingsPatch } from '../../shared/settings.ts'
import { type Folders, makeFolders, writeConfig } from '../support/folders.ts'
import { eventsOf, settled } from '../support/follow.ts'
import { type SessionTokens, sessionTokens } from '../support/session-tokens.ts'
import type { Call } from './call.ts'
import type { FlashAttention, Setup } from './plan.ts'
import { residentMb } from './resident.ts'

const BUILT_WORKER = join(root, 'out', 'main', 'worker.js')
const REPLAY_WORKER = join(root, 'test', 'support', 'replay-worker.ts')
const MEASURE_MS = 60_000

export interface FlotillaOptions {
  settings?: SettingsPatch
  files?: Record<string, string>
  /** Replies by first prompt. With none, the model chooses its own tokens. */
  scripts?: Record<string, string[]>
  /** The only tools to offer. */
  tools?: string[]
}

export interface Task {
  session: Session
  calls: Call[]
}

/** A session's ids, and the calls that cut them into prompts and replies. */
export interface Conversation extends SessionTokens {
  calls: Call[]
}

/** The real core and a forked worker, on a data folder of their own. */
export class Flotilla implements AsyncDisposable {
  readonly folders: Folders
  readonly #settings: SettingsPatch
  readonly #worker: string
  readonly #kind: string | undefined
  #core: Core

  /** Resolves once the model is loaded. */
  static async open(setup: Setup, options: FlotillaOptions = {}): Promise<Flotilla> {
    const flotilla = new Flotilla(setup, options)
    await flotilla.#load().catch(async (error: unknown) => {
      await flotilla[Symbol.asyncDispose]()
      throw error
    })
    return flotilla
  }

  private constructor(setup: Setup, { settings, files, scripts, tools }: FlotillaOptions) {
    this.folders = makeFolders(files)
    const { model, threads, slots, window } = setup
    const config = { model, threads, slots, context: window, gpu: false }
    this.#settings = { ...config, ...settings }
    this.#worker = scripts ? REPLAY_WORKER : BUILT_WORKER
    this.#kind = tools && 'bench'
    writeConfig(this.folders.dataDir, { ...config, ...(tools && { kinds: { bench: { tools } } }) })
    process.env.REPLAY_SCRIPTS = join(this.folders.root, 'scripts.json')
    writeFileSync(process.env.REPLAY_SCRIPTS, JSON.stringify(scripts ?? {}))
    this.#core = this.#openCore()
  }

  get engineMb(): number {
    return residentMb(this.#worker)
  }

  /** Leaves the model idle until it has measured flash attention, and resolves with what was faster. */
  async measuredFlashAttention(): Promise<FlashAttention> {
    for (const end = Date.now() + MEASURE_MS; Date.now() < end; await sleep(250)) {
      const faster = this.#core.engines.inMemory()[0]?.loaded?.flashAttention.faster
      if (faster) return faster
    }
    throw new Error('Flotilla did not measure flash attention. Is the machine busy?')
  }

  /** Runs a new session's first task to its end. */
  start(text: string): Promise<Task> {
    const sentAt = Date.now()
    const { project } = this.folders
    const options = { project, mode: 'unrestricted', kind: this.#kind, settings: this.#settings } as const
    return this.#finish(this.#core.fleet.start({ ...options, text }).session, sentAt)
  }

  send(id: string, text: string): Promise<Task> {
    const sentAt = Date.now()
    const session = this.#core.fleet.get(id)
    session.tasks.send(text, { settings: this.#settings })
    return this.#finish(session, sentAt)
  }

  conversation({ session, calls }: Task): Conversation {
    return { ...sessionTokens(this.folders.dataDir, session), calls }
  }

  /** Quits cleanly, starts again and loads the model. */
  async restart(): Promise<void> {
    await this.#core.close()
    this.#core = this.#openCore()
    await this.#load()
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#core.close()
    this.folders.remove()
  }

  #openCore(): Core {
    const { dataDir } = this.folders
    return openCore({ dataDir, owner: 'run', log: () => {}, spawnWorker: forkWorker(this.#worker) })
  }

  async #load(): Promise<void> {
    const { settings, error } = this.#core.settings.read()
    if (error !== null) throw new Error(error)
    await this.#core.engines.use({ ...settings, ...this.#settings }, (engine) =>
      engine.prepare(() => {}, new AbortController().signal),
    )
  }

  async #finish(session: Session, sentAt: number): Promise<Task> {
    const outcome = await settled(this.#core.fleet, session)
    if (outcome.outcome === 'failed') throw new Error(`A task failed: ${outcome.error.message}`)
    const starts = new Map(eventsOf(session, 'turn-started').map(({ replyId, at }) => [replyId, at]))
    const calls = eventsOf(session, 'turn-ended').flatMap(({ replyId, usage, ...record }): Call[] => {
      const startedAt = starts.get(replyId) ?? 0
      if (usage === null || startedAt < sentAt) return []
      const { input, cached, output } = usage
      const firstTokenMs = startedAt - sentAt + (record.firstTokenMs ?? Number.NaN)
      const tokensPerSecond = record.tokensPerSecond ?? Number.NaN
      return [{ input, cached: cached ?? 0, output, firstTokenMs, tokensPerSecond }]
    })
    return { session, calls }
  }
}
