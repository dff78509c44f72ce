/** The real core on a made-up machine: its memory, its clock and its workers are the test's. */
import { writeFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { onTestFinished, vi } from 'vitest'
import { openCore } from '../../../main/core.ts'
import { type Estimates, fitBeside } from '../../../main/engine/local/memory-fit.ts'
import type { LoadOptions, SpawnWorker } from '../../../main/engine/local/protocol.ts'
import { toErrorData } from '../../../shared/errors.ts'
import type { SettingsPatch } from '../../../shared/settings.ts'
import { makeFolders, writeConfig } from '../../support/folders.ts'
import { ScriptedEngine } from '../../support/scripted-engine.ts'
import { smallGguf } from '../../support/small-gguf.ts'

const GB = 2 ** 30
/** Each model takes 4 GB, and each of its four slots 0.01 GB. */
const ESTIMATES: Estimates = {
  layers: 1,
  trained: 8192,
  weights: async () => ({ ram: 4 * GB, vram: 0 }),
  slots: async ({ slots }: { slots: number }) => ({ ram: slots * 0.01 * GB, vram: 0 }),
}

/** The models are a, b and c, and a is the app's. */
export function machine(
  freeGb: number,
  settings: SettingsPatch = {},
  { estimates = ESTIMATES, totalGb = 16 } = {},
) {
  vi.useFakeTimers({
    toFake: ['setTimeout', 'clearTimeout', 'setInterval', 'clearInterval', 'Date'],
    shouldAdvanceTime: true,
  })
  const folders = makeFolders()
  const choice = (name: string) => ({ model: join(folders.root, `${name}.gguf`), endpoint: null })
  for (const name of 'abc') writeFileSync(choice(name).model, smallGguf())
  writeConfig(folders.dataDir, { ...choice('a'), ...settings })
  const engine = new ScriptedEngine()
  engine.reply = () => ({ text: 'Done.' })
  /** Every load and unload, as "+a" and "-a". */
  const history: string[] = []
  const loads: LoadOptions[] = []
  const memory = { freeGb, looks: 0 }

  const spawnWorker: SpawnWorker = ({ message: tell, exit }) => {
    const turns = new Map<string, AbortController>()
    let unload = () => {}
    async function load(options: LoadOptions) {
      loads.push(options)
      const { neighbours, ...ram } = options.room
      const fit = await fitBeside(options, estimates, { ...ram, vram: 0, unified: false }, neighbours)
      if (fit === null) return tell({ type: 'load-failed', error: { kind: 'memory', message: 'No room.' } })
      const name = basename(options.path, '.gguf')
      history.push(`+${name}`)
      // As on a real machine, mapped weights still count as available.
      const taken = (fit.footprint.ram - fit.footprint.mapped) / GB
      memory.freeGb -= taken
      unload = () => {
        history.push(`-${name}`)
        memory.freeGb += taken
      }
      tell({ type: 'loading', fraction: 1, gpu: false })
      tell({
        type: 'loaded',
        info: {
          ...fit,
          trained: estimates.trained,
          ledgerKey: name,
          threads: 1,
          device: 'CPU',
          profile: 'generic',
          flashAttention: { used: 'off', auto: true, faster: null },
        },
      })
    }
    return {
      send(message) {
        if (message.type === 'load') void load(message.options)
        if (message.type === 'flush') queueMicrotask(() => tell({ type: 'flushed' }))
        if (message.type === 'abort') turns.get(message.replyId)?.abort()
        if (message.type === 'count')
          void engine.count('', message.ahead).then((size) => tell({ type: 'counted', id: message.id, size }))
        if (message.type !== 'turn') return
        const { replyId } = message.request
        const controller = new AbortController()
        turns.set(replyId, controller)
        engine
          .turn(message.request, (event) => tell({ type: 'event', replyId, event }), controller.signal)
          .then((result) => tell({ type: 'done', replyId, result }))
          .catch((error) => tell({ type: 'failed', replyId, error: toErrorData(error) }))
      },
      kill() {
        unload()
        queueMicrotask(() => exit('signal SIGKILL'))
      },
    }
  }

  const core = openCore({
    dataDir: folders.dataDir,
    owner: 'run',
    log: () => {},
    spawnWorker,
    async memory() {
      memory.looks += 1
      return { total: totalGb * GB, available: memory.freeGb * GB }
    },
  })
  onTestFinished(async () => {
    await core.close()
    vi.useRealTimers()
    folders.remove()
  })
  return {
    ...core,
    engine,
    history,
    loads,
    memory,
    choice,
    start: (text: string, model?: string) =>
      core.fleet.start({
        project: folders.project,
        mode: 'unrestricted',
        text,
        model: model ? choice(model) : null,
      }).session,
  }
}
