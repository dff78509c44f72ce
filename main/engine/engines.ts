import { FlotillaError } from '../../shared/errors.ts'
import type { ModelSettings, TaskSettings } from '../../shared/library.ts'
import { choiceName } from '../../shared/model-name.ts'
import type { EngineStatus, ModelChoice, ModelInMemory } from '../../shared/models.ts'
import type { Settings } from '../../shared/settings.ts'
import type { EndpointEngine } from './endpoint/endpoint-engine.ts'
import type { Engine } from './engine.ts'
import { type LoadSettings, LocalEngine } from './local/local-engine.ts'
import { removeStateFiles } from './local/state/files.ts'
import type { Notice, WorkerHost } from './local/worker-client.ts'
import { Lease } from './memory/lease.ts'
import { Loader } from './memory/loader.ts'
import { Resident } from './memory/resident.ts'
import { Upkeep, type UpkeepHost } from './memory/upkeep.ts'

/** The key is the command line's own, for a task that it hands over. It is never stored. */
export type EngineChoice = TaskSettings & { apiKey?: string }

export interface UseOptions {
  /** Hears how the model falls short of its settings, such as that the GPU has failed. */
  onNotice?(text: string): void
  /** For work that is not worth a load. It is refused unless the model is in memory. */
  onlyIfLoaded?: boolean
}

/** What the engines need to know of the user's models. */
interface Library {
  library: { settingsOf(choice: ModelChoice): ModelSettings; nameOf(path: string): string }
  endpoints: { keyFor(url: string): Promise<string | undefined> }
}

export type EnginesHost = WorkerHost & Library & Omit<UpkeepHost, 'residents'>

/** Every model in use. Tasks with the same settings share one, and local ones share the machine's memory. */
export class Engines {
  readonly #host: WorkerHost & Library
  readonly #residents = new Map<string, Resident>()
  readonly #endpoints = new Map<string, EndpointEngine>()
  readonly #loader: Loader

  constructor(host: EnginesHost) {
    const residents = (): Resident[] => this.#local()
    const upkeep = new Upkeep({ ...host, residents })
    this.#loader = new Loader(residents, host.memory)
    this.#host = {
      ...host,
      onChange: () => {
        upkeep.review()
        this.#loader.review()
        host.onChange()
      },
    }
  }

  async use<Value>(
    choice: EngineChoice,
    work: (engine: Engine) => Promise<Value>,
    { onNotice = () => undefined, onlyIfLoaded = false }: UseOptions = {},
  ): Promise<Value> {
    if (choice.endpoint !== null) return work(await this.#endpoint(choice.endpoint, choice))
    const resident = this.#resident(choice)
    if (onlyIfLoaded && (!resident.loaded || resident.draining))
      throw new FlotillaError('memory', `${resident.name} is not loaded.`)
    const lease = new Lease(resident, this.#loader, onNotice)
    try {
      return await work(lease)
    } finally {
      await lease.close()
    }
  }

  /** The settings have changed. A model that was loaded under others leaves now, unless a task has it. */
  switchTo(settings: Settings): void {
    this.#endpoints.clear()
    for (const [key, resident] of this.#residents) {
      if (key !== this.#usualKey(resident.engine.settings.path, settings)) void this.#drop(key)
    }
  }

  /** Of the model that the settings choose. */
  status(settings: Settings): EngineStatus {
    const { model, endpoint } = settings
    const name = endpoint === null && model !== null ? this.#host.library.nameOf(model) : choiceName(settings)
    if (endpoint !== null) return { name, kind: 'endpoint', state: 'ready', loaded: null }
    const resident = model === null ? null : this.#residents.get(this.#usualKey(model, settings))
    return { name, kind: 'local', ...(resident?.engine.status ?? { state: 'unloaded', loaded: null }) }
  }

  /** The local models that are loaded or loading. */
  inMemory(): ModelInMemory[] {
    return this.#local()
      .filter(({ engine }) => engine.status.state !== 'unloaded')
      .map(({ summary }) => summary)
  }

  /** Holds running turns between tokens. A turn that has not begun is held by the kernel. */
  setPaused(paused: boolean): void {
    this.#tell({ type: 'pause', paused })
  }

  /** A shown conversation goes first when turns wait for a slot. */
  setShown(key: string, shown: boolean): void {
    if (shown) this.#host.shown.add(key)
    else this.#host.shown.delete(key)
    this.#tell({ type: 'shown', keys: [...this.#host.shown] })
  }

  /** Removes a conversation's saved state, of every model. */
  forget(key: string): void {
    this.#tell({ type: 'forget', key })
    removeStateFiles(this.#host.stateDir, (name) => name.startsWith(`${key}.`))
  }

  /** Frees the memory of every model that is in no turn. The next turn loads its model again. */
  async unload(): Promise<void> {
    const inUse = ({ turns, engine }: Resident): boolean => turns > 0 || engine.status.state === 'loading'
    const free = [...this.#residents].filter(([, resident]) => !inUse(resident))
    if (this.#local().some(inUse) && !free.some(([, { loaded }]) => loaded)) {
      throw new FlotillaError(
        'input',
        'The model is in use. Stop the tasks that are running, then unload it.',
      )
    }
    await Promise.all(free.map(([key, { engine, tasks }]) => (tasks > 0 ? engine.close() : this.#drop(key))))
  }

  /** Unloads these files, which are about to leave the library. It refuses while a task has one. */
  async release(paths: string[]): Promise<void> {
    const leaving = [...this.#residents].filter(([, { engine }]) => paths.includes(engine.settings.path))
    const [, used] = leaving.find(([, { tasks }]) => tasks > 0) ?? []
    if (used)
      throw new FlotillaError(
        'input',
        `${used.name} is in use. Stop the tasks that run on it, then remove it.`,
      )
    await Promise.all(leaving.map(([key]) => this.#drop(key)))
  }

  async close(): Promise<void> {
    const engines = [...this.#endpoints.values(), ...this.#local().map(({ engine }) => engine)]
    await Promise.all(engines.map((engine) => engine.close()))
  }

  #local(): Resident[] {
    return [...this.#residents.values()]
  }

  #tell(notice: Notice): void {
    for (const { engine } of this.#local()) engine.tell(notice)
  }

  async #endpoint(url: string, { model, context, apiKey: given }: EngineChoice): Promise<Engine> {
    const apiKey =
      given || (await this.#host.endpoints.keyFor(url)) || (given ?? process.env.FLOTILLA_API_KEY)
    // Its client library is large, and many users have no endpoint.
    const { EndpointEngine } = await import('./endpoint/endpoint-engine.ts')
    const options = { url, model, context, apiKey }
    const engine = this.#endpoints.get(keyOf(options)) ?? new EndpointEngine(options)
    this.#endpoints.set(keyOf(options), engine)
    return engine
  }

  #resident(choice: TaskSettings): Resident {
    if (choice.model === null) throw new FlotillaError('model', 'No model is chosen.')
    const settings = this.#loadSettings(choice.model, choice)
    const resident =
      this.#residents.get(keyOf(settings)) ??
      new Resident(new LocalEngine(settings, this.#host), (path) => this.#host.library.nameOf(path))
    this.#residents.set(keyOf(settings), resident)
    return resident
  }

  /** Of a model as a task with no flags would load it. */
  #usualKey(model: string, app: Settings): string {
    return keyOf(
      this.#loadSettings(model, { ...app, ...this.#host.library.settingsOf({ model, endpoint: null }) }),
    )
  }

  #loadSettings(path: string, settings: TaskSettings): LoadSettings {
    const { context, slots, threads, gpu, flash_attention, profile, speculation, saved_state_gb } = settings
    const shape = { context, slots, gpu_layers: settings.gpu_layers }
    return { path, ...shape, threads, gpu, flash_attention, profile, speculation, saved_state_gb }
  }

  /** Unloads a model that no task has, and forgets its failed GPU and its shed slots. */
  async #drop(key: string): Promise<void> {
    const resident = this.#residents.get(key)
    if (resident === undefined || resident.tasks > 0) return
    await resident.engine.close()
    if (resident.tasks === 0 && resident.engine.status.state === 'unloaded') this.#residents.delete(key)
  }
}

function keyOf(options: object): string {
  return JSON.stringify(options)
}
