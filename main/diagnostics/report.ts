/** What a fault report needs. Each field is named here, and none is a path, a name, an address or an error's text. */
import { readdir, readFile, stat, statfs } from 'node:fs/promises'
import { availableParallelism, cpus, freemem, release, totalmem } from 'node:os'
import { join } from 'node:path'
import manifest from '../../package.json' with { type: 'json' }
import type { Core } from '../core.ts'
import { sandboxStatus } from '../guardrails/sandbox/availability.ts'
import { logDigest } from './log.ts'
import { settingsDigest } from './settings.ts'

/** `gpu` is what the window's toolkit knows of the graphics. */
export async function diagnosticsOf(core: Core, gpu: object): Promise<object> {
  const { dataDir } = core.fleet.host
  const { settings, error } = core.settings.read()
  const { electron, chrome, node } = process.versions
  const [disk, database, sandbox, log, ownFiles] = await Promise.all([
    statfs(dataDir).catch(() => null),
    stat(join(dataDir, 'flotilla.db')).catch(() => null),
    sandboxStatus(),
    readLog(join(dataDir, 'logs')),
    builtFiles(),
  ])
  const { kind, state } = core.engines.status(settings)
  return {
    about: 'Flotilla diagnostics. It holds no conversation, title, path, address, command or key.',
    made: new Date().toISOString(),
    versions: {
      flotilla: manifest.version,
      electron,
      chrome,
      node,
      nodeLlamaCpp: manifest.dependencies['node-llama-cpp'],
    },
    system: {
      platform: process.platform,
      release: release(),
      arch: process.arch,
      cpu: cpus()[0]?.model,
      cores: availableParallelism(),
      memoryBytes: totalmem(),
      freeMemoryBytes: freemem(),
      freeDiskBytes: disk && disk.bavail * disk.bsize,
      uptimeSecs: Math.round(process.uptime()),
    },
    gpu: { ...gpu, forModels: core.library.machine.gpu, vramBytes: core.library.machine.vramBytes },
    engine: {
      kind,
      state,
      paused: core.fleet.paused,
      inMemory: core.engines.inMemory().map(({ loaded, bytes, shortfall }) => ({
        device: loaded?.device,
        profile: loaded?.profile,
        threads: loaded?.threads,
        slots: loaded?.slots,
        flashAttention: loaded?.flashAttention.used,
        bytes,
        shortfall,
      })),
      library: core.library.models?.map(({ path, source, bytes, problem, fit, projector }) => ({
        chosen: path === settings.model,
        source,
        bytes,
        vision: projector !== null,
        problem: problem?.kind,
        fits: fit?.fits,
        window: fit?.window,
      })),
    },
    sandbox: { available: sandbox.available },
    counts: { ...countsOf(core), databaseBytes: database?.size },
    settings: { readable: error === null, ...settingsDigest(settings) },
    log: logDigest(log, ownFiles),
  }
}

async function builtFiles(): Promise<string[]> {
  const folders = [import.meta.dirname, join(import.meta.dirname, '..', 'renderer', 'assets')]
  return (await Promise.all(folders.map((folder) => readdir(folder).catch(() => [])))).flat()
}

function countsOf({ fleet, endpoints }: Core): object {
  const states = fleet.sessions().map(({ log }) => log.state)
  const lastOutcomes = states.flatMap(({ task }) => {
    const ended = task?.outcome
    if (ended?.outcome === 'failed') return `failed: ${ended.error.kind}`
    if (ended?.outcome === 'stopped') return `stopped: ${ended.stoppedBy}`
    return ended?.outcome ?? []
  })
  return {
    sessions: states.length,
    children: states.filter(({ parent }) => parent !== null).length,
    projects: new Set(states.flatMap(({ project }) => project ?? [])).size,
    worktrees: fleet.worktrees.ids().length,
    queuedPrompts: states.reduce((sum, { queue }) => sum + queue.length, 0),
    reminders: states.reduce((sum, { reminders }) => sum + reminders.length, 0),
    endpoints: endpoints.list().length,
    mcpServers: fleet.mcp.list(null).length,
    marks: tally(fleet.rows().map(({ mark }) => mark)),
    lastOutcomes: tally(lastOutcomes),
  }
}

function tally(words: string[]): Record<string, number> {
  return Object.fromEntries([...Map.groupBy(words, (word) => word)].map(([word, all]) => [word, all.length]))
}

/** The log is set aside when it reaches a megabyte, which may have been a moment ago. */
async function readLog(folder: string): Promise<string> {
  const read = (name: string): Promise<string> => readFile(join(folder, name), 'utf8').catch(() => '')
  return `${await read('main.old.log')}\n${await read('main.log')}`
}
