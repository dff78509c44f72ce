import { readFileSync, writeFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { onTestFinished } from 'vitest'
import { type Core, openCore } from '../../main/core.ts'
import { forkWorker } from '../../main/engine/local/fork-worker.ts'
import type { WorkerProcess } from '../../main/engine/local/protocol.ts'
import type { Mode, SettingsPatch } from '../../shared/settings.ts'
import { makeFolders, writeConfig } from './folders.ts'

interface Options {
  settings: SettingsPatch
  files?: Record<string, string>
  /** Replies by first prompt. With none, the model chooses its own tokens. */
  scripts?: Record<string, string[]>
  /** Another worker in test/support. */
  worker?: string
}

/** The real core over the real worker, in folders that go with the test. */
export function localCore({ settings, files, scripts, worker }: Options) {
  const folders = makeFolders(files)
  // Tests on random weights run side by side, and llama.cpp crawls when a thread has no core.
  const tiny = basename(settings.model ?? '').startsWith('random-')
  writeConfig(folders.dataDir, { ...(tiny && { threads: 1 }), ...settings })
  process.env.REPLAY_SCRIPTS = join(folders.root, 'scripts.json')
  writeFileSync(process.env.REPLAY_SCRIPTS, JSON.stringify(scripts ?? {}))
  const script = join(
    import.meta.dirname,
    worker ?? (scripts ? 'replay-worker.ts' : '../../main/engine/local/worker.ts'),
  )
  const workers: WorkerProcess[] = []
  const open = (): Core =>
    openCore({
      dataDir: folders.dataDir,
      owner: 'run',
      log: () => {},
      spawnWorker(listener) {
        const worker = forkWorker(script)(listener)
        workers.push(worker)
        return worker
      },
    })
  let core = open()
  onTestFinished(async () => {
    await core.close()
    folders.remove()
  })
  return {
    ...folders,
    workers,
    get core() {
      return core
    },
    get fleet() {
      return core.fleet
    },
    start: (text: string, mode: Mode = 'unrestricted') =>
      core.fleet.start({ project: folders.project, mode, text }).session,
    async restart() {
      await core.close()
      core = open()
    },
  }
}

/** How many tokens each pass of the counting worker gave. NaN where the slot did not hold exactly the reply. */
export const passes = (): number[] =>
  readFileSync(`${process.env.REPLAY_SCRIPTS}.passes`, 'utf8').trim().split('\n').map(Number)
