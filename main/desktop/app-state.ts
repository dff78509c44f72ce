import { homedir } from 'node:os'
import { nativeTheme } from 'electron'
import type { ModelChoice } from '../../shared/models.ts'
import type { AppState, Push } from '../../shared/pushes.ts'
import type { Settings } from '../../shared/settings.ts'
import type { Core } from '../core.ts'
import { modelOptions, rememberModel } from '../models/used-models.ts'

export const LAST_OPEN_KEY = 'last-open'

/** The quick box has a draft of its own. It is not in the page's storage, whose files keep old values. */
export const draftKey = ({ kind }: AppState['window']): string =>
  kind === 'quick' ? 'quick-draft' : 'new-session-draft'

/** What every window shows beside the sessions, sent again as its parts change. */
export class AppStatePublisher {
  readonly #core: Core
  readonly #listeners = new Set<(push: Push) => void>()
  #settings: Pick<AppState, 'settings' | 'settingsError'>
  #shortcutError: string | null = null

  constructor(core: Core) {
    this.#core = core
    this.#settings = this.#readSettings()
    rememberModel(core.store, this.settings)
    core.store.health.onChange(() => this.#broadcast({ type: 'app', state: this.#storeProblem() }))
  }

  get settings(): Settings {
    return this.#settings.settings
  }

  get settingsError(): string | null {
    return this.#settings.settingsError
  }

  subscribe(listener: (push: Push) => void): () => void {
    this.#listeners.add(listener)
    return () => this.#listeners.delete(listener)
  }

  whole(role: AppState['window']): Omit<AppState, 'window'> {
    const { fleet, store } = this.#core
    const lastOpen = store.recall(LAST_OPEN_KEY)
    return {
      ...this.#settings,
      ...this.#engine(),
      ...this.#models(),
      rows: fleet.rows(),
      paused: fleet.paused,
      shortcutError: this.#shortcutError,
      draft: store.recall(draftKey(role)) ?? '',
      lastOpen: lastOpen && fleet.find(lastOpen) ? lastOpen : null,
      platform: process.platform === 'darwin' || process.platform === 'win32' ? process.platform : 'linux',
      home: homedir(),
      ...this.#storeProblem(),
    }
  }

  settingsChanged(): void {
    const before = JSON.stringify(this.#settings)
    this.#settings = this.#readSettings()
    if (JSON.stringify(this.#settings) === before) return
    if (this.#settings.settingsError === null) this.#core.engines.switchTo(this.#settings.settings)
    this.modelUsed(this.settings)
    this.#broadcast({ type: 'app', state: { ...this.#settings, ...this.#engine() } })
    this.#core.fleet.redraw()
  }

  setPaused(paused: boolean): void {
    this.#core.fleet.setPaused(paused)
    this.#broadcast({ type: 'app', state: { paused } })
  }

  setShortcutError(shortcutError: string | null): void {
    this.#shortcutError = shortcutError
    this.#broadcast({ type: 'app', state: { shortcutError } })
  }

  engineChanged(): void {
    this.#broadcast({ type: 'app', state: this.#engine() })
  }

  /** The engine goes along, since the library is what names its model. */
  modelsChanged(): void {
    this.#broadcast({ type: 'app', state: { ...this.#models(), ...this.#engine() } })
  }

  /** Sessions are offered it from now on. */
  modelUsed(choice: ModelChoice): void {
    rememberModel(this.#core.store, choice)
    this.modelsChanged()
  }

  #broadcast(push: Push): void {
    for (const listener of this.#listeners) listener(push)
  }

  #readSettings(): Pick<AppState, 'settings' | 'settingsError'> {
    const { settings, error } = this.#core.settings.read()
    nativeTheme.themeSource = settings.theme
    return { settings, settingsError: error }
  }

  #storeProblem(): Pick<AppState, 'storeProblem'> {
    const { store, dataDir } = this.#core.fleet.host
    return { storeProblem: store.health.problem && { fault: store.health.problem.fault, dataDir } }
  }

  #engine(): Pick<AppState, 'engine' | 'inMemory'> {
    const { engines } = this.#core
    return { engine: engines.status(this.#settings.settings), inMemory: engines.inMemory() }
  }

  #models(): Pick<AppState, 'catalogue' | 'download' | 'library' | 'modelOptions'> {
    const { library, endpoints, store } = this.#core
    const state = {
      models: library.models,
      unfinished: library.downloads.unfinished(),
      endpoints: endpoints.list(),
      machine: library.machine,
      error: library.file.read().error,
    }
    return {
      catalogue: library.catalogue(),
      download: library.download,
      library: state,
      modelOptions: modelOptions(store, state),
    }
  }
}
