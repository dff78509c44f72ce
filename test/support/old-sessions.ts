import { Fleet } from '../../main/fleet/fleet.ts'
import { openDatabase } from '../../main/store/database.ts'
import { Store } from '../../main/store/store.ts'
import { DEFAULT_SETTINGS } from '../../shared/settings.ts'
import type { Folders } from './folders.ts'
import { ScriptedEngine } from './scripted-engine.ts'

const DAY_MS = 86_400_000

/** Fills the data folder of an app that is not running with yesterday's sessions, "Old 1" and so on. */
export async function addOldSessions({ dataDir, project }: Folders, count: number): Promise<void> {
  const db = openDatabase(dataDir)
  db.pragma('synchronous = OFF')
  const engine = new ScriptedEngine([])
  const fleet = new Fleet({
    store: new Store(db),
    dataDir,
    now: () => Date.now() - DAY_MS,
    monotonic: () => performance.now(),
    settings: () => ({ settings: DEFAULT_SETTINGS, error: null }),
    withEngine: (_settings, work) => work(engine),
    engines: { setPaused() {}, setShown() {}, forget() {} },
  })
  fleet.setPaused(true)
  for (let number = 1; number <= count; number++) {
    const { session } = fleet.start({ project, mode: 'auto', text: `Old ${number}` })
    await session.tasks.halt()
  }
  await fleet.close()
  db.close()
}
