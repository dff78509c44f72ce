import { onTestFinished } from 'vitest'
import { bundledIn } from '../../main/extensions/loadout.ts'
import { Fleet } from '../../main/fleet/fleet.ts'
import { openDatabase } from '../../main/store/database.ts'
import { Store } from '../../main/store/store.ts'
import type { LimitsPatch } from '../../shared/limits.ts'
import { DEFAULT_SETTINGS, type Mode } from '../../shared/settings.ts'
import { makeFolders } from './folders.ts'
import { ScriptedEngine, type ScriptedReply } from './scripted-engine.ts'

/** A real fleet, store and tools over a scripted engine. */
export function openScriptedFleet(replies: ScriptedReply[] = [], files: Record<string, string> = {}) {
  const folders = makeFolders(files)
  const engine = new ScriptedEngine(replies)
  const settings = { ...DEFAULT_SETTINGS }
  const clocks = { now: () => Date.now(), monotonic: () => performance.now() }
  function open() {
    const db = openDatabase(folders.dataDir)
    db.pragma('synchronous = OFF')
    const store = new Store(db)
    const fleet = new Fleet({
      store,
      dataDir: folders.dataDir,
      bundled: async (project) => bundledIn(folders.dataDir, project),
      now: () => clocks.now(),
      monotonic: () => clocks.monotonic(),
      settings: () => ({ settings, error: null }),
      withEngine: (_settings, work) => work(engine),
      engines: { setPaused() {}, setShown() {}, forget() {} },
    })
    return { db, store, fleet }
  }
  const bench = {
    ...folders,
    ...open(),
    engine,
    settings,
    clocks,
    start: (text: string, mode: Mode = 'unrestricted', limits?: LimitsPatch) =>
      bench.fleet.start({ project: folders.project, mode, text, limits }).session,
    /** Quits in order, and starts again. `between` finds the database closed. */
    async restart(between?: () => void) {
      await bench.fleet.close()
      bench.db.close()
      bench.store.scrubber.close()
      between?.()
      Object.assign(bench, open())
    },
    /** Starts again on what had reached the disk, as after a kill. */
    async crash() {
      bench.db.close()
      await bench.fleet.close()
      Object.assign(bench, open())
    },
    async dispose() {
      await bench.fleet.close()
      bench.db.close()
      bench.store.scrubber.close()
      folders.remove()
    },
  }
  return bench
}

/** The same, closed when the test ends. */
export function scriptedFleet(...args: Parameters<typeof openScriptedFleet>) {
  const bench = openScriptedFleet(...args)
  onTestFinished(bench.dispose)
  return bench
}
