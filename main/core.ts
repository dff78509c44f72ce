import { join } from 'node:path'
import type { SettingsPatch } from '../shared/settings.ts'
import { LocalApi } from './api/local-api.ts'
import { Engines } from './engine/engines.ts'
import type { SpawnWorker } from './engine/local/protocol.ts'
import { sweepStateFiles } from './engine/local/state/files.ts'
import { type SystemMemory, systemMemory } from './engine/memory/system-memory.ts'
import { sweepHookRuns } from './extensions/hooks/process.ts'
import { bundledIn } from './extensions/loadout.ts'
import { startChores } from './fleet/chores.ts'
import { Fleet } from './fleet/fleet.ts'
import { recapper } from './fleet/recapper.ts'
import { startReminders } from './fleet/reminder-timer.ts'
import { titler } from './fleet/titler.ts'
import { sweepSandboxes } from './guardrails/sandbox/sandbox.ts'
import { serveHandover } from './handover/server.ts'
import { visionModels } from './images/vision/library-models.ts'
import { Endpoints } from './models/endpoints.ts'
import { ModelLibrary } from './models/library.ts'
import { SettingsFile } from './settings/settings-file.ts'
import { type Database, openDatabase } from './store/database.ts'
import { diagnose } from './store/faults.ts'
import { SqliteLedger } from './store/ledger.ts'
import { type Owner, takeOwnership } from './store/owner.ts'
import { Store } from './store/store.ts'
import { sweepTemporaries } from './workspace/temporaries.ts'

export interface CoreOptions {
  dataDir: string
  owner: Owner['kind']
  /** Laid over `config.yaml` for as long as this owner lasts. */
  overrides?: SettingsPatch
  spawnWorker: SpawnWorker
  log(text: string): void
  onEngineChange?(): void
  onLibraryChange?(): void
  memory?(): Promise<SystemMemory>
}

/** What the app and the command line share. */
export interface Core {
  store: Store
  settings: SettingsFile
  library: ModelLibrary
  endpoints: Endpoints
  engines: Engines
  fleet: Fleet
  /** Only the app and `serve` have one. */
  api: LocalApi | null
  close(): Promise<void>
}

/** Takes the data folder, and recovers what its last owner left unfinished. */
export function openCore({
  dataDir,
  owner,
  overrides,
  spawnWorker,
  log,
  onEngineChange,
  onLibraryChange,
  memory = systemMemory,
}: CoreOptions): Core {
  const release = takeOwnership(dataDir, owner)
  let opened: Database | undefined
  try {
    const db = openDatabase(dataDir)
    opened = db
    const store = new Store(db)
    const settings = new SettingsFile(dataDir)
    const library = new ModelLibrary(dataDir, onLibraryChange)
    const endpoints = new Endpoints(dataDir)
    const stateDir = join(dataDir, 'states')
    sweepStateFiles(stateDir, (key) => store.has(key))
    const engines = new Engines({
      spawn: spawnWorker,
      ledger: new SqliteLedger(db),
      stateDir,
      shown: new Set(),
      log,
      onChange: () => onEngineChange?.(),
      memory,
      library,
      endpoints,
      unloadMinutes: () => settings.read().settings.unload_minutes,
    })
    const clocks = { now: () => Date.now(), monotonic: () => performance.now() }
    sweepTemporaries(dataDir)
    sweepHookRuns(dataDir)
    void sweepSandboxes(dataDir)
    const fleet = new Fleet({
      bundled: async (project) => bundledIn(dataDir, project),
      store,
      dataDir,
      ...clocks,
      settings() {
        const read = settings.read()
        return { ...read, settings: { ...read.settings, ...overrides } }
      },
      modelSettings: (choice) => library.settingsOf(choice),
      vision: { models: (own) => visionModels(library, own), memory },
      withEngine: (...args) => engines.use(...args),
      engines,
      log,
    })
    // The command line ends with its task, and would only be held up by a title or a reminder.
    const stays = owner === 'app' || owner === 'serve'
    const api = stays ? new LocalApi(fleet, log, (chosen) => engines.status(chosen).name) : null
    const endChores = stays ? startChores(fleet, [titler, recapper], log) : null
    const endReminders = stays ? startReminders(fleet, clocks, log) : null
    const endHandover = stays ? serveHandover({ fleet, dataDir, log }) : null
    async function close(): Promise<void> {
      endReminders?.()
      await api?.close()
      await endChores?.()
      await fleet.close()
      // After the fleet, so that a command line hears how its task ended.
      await endHandover?.()
      await library.downloads.close()
      await engines.close()
      db.close()
      store.scrubber.close()
      release()
    }
    return { store, settings, library, endpoints, engines, fleet, api, close }
  } catch (error) {
    opened?.close()
    release()
    throw diagnose(error, dataDir) ?? error
  }
}
