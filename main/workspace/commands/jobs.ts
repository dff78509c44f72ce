import { existsSync } from 'node:fs'
import { FlotillaError } from '../../../shared/errors.ts'
import type { Job } from '../../../shared/events.ts'
import { unlessAborted } from '../../base/waiting.ts'
import type { Enclose, Enclosure, Finding } from './enclosure.ts'
import { commandEnvironment } from './environment.ts'
import { CommandOutput } from './output.ts'
import { startPosixTree } from './posix-tree.ts'
import type { Launch, ProcessTree } from './process-tree.ts'
import { startWindowsTree } from './windows-tree.ts'

const MAX_ENDED_JOBS = 20

export interface RunningCommand {
  command: string
  startedAt: number
  tree: ProcessTree
  output: CommandOutput
  /** Once the shell has ended: what a sandbox kept from it, if anything. */
  review(failed: boolean): Promise<Finding | null>
}

export interface JobRecord extends RunningCommand {
  id: number
  state: 'running' | 'ended' | 'stopped'
  /** Known once it has ended by itself, unless it outlived its shell. */
  exitCode: number | null
  stop(): Promise<void>
  /** Settles once `state` says that it is over. */
  over: Promise<void>
}

/** One session's commands, and those of them that are jobs. */
export class Jobs {
  readonly #onChange: () => void
  readonly #trees = new Set<Promise<ProcessTree>>()
  readonly #records = new Map<number, JobRecord>()
  #lastId = 0

  constructor(onChange: () => void) {
    this.#onChange = onChange
  }

  async start(command: string, cwd: string, signal: AbortSignal, enclose?: Enclose): Promise<RunningCommand> {
    const env = await unlessAborted(commandEnvironment(), signal)
    if (!existsSync(cwd)) throw new FlotillaError('input', `The project folder ${cwd} does not exist.`)
    const enclosure = await enclose?.(env)
    const output = new CommandOutput()
    const launch: Launch = { command, cwd, env, onOutput: (text) => output.add(text) }
    const startTree = process.platform === 'win32' ? startWindowsTree : startPosixTree
    const starting = enclosure ? startEnclosed(launch, enclosure, signal) : startTree(launch)
    this.#trees.add(starting)
    const forget = (): void => void this.#trees.delete(starting)
    void starting.then((tree) => tree.ended).then(forget, forget)
    const review = async (failed: boolean): Promise<Finding | null> =>
      enclosure?.review({ command, output: output.tail(), failed }) ?? null
    return { command, startedAt: Date.now(), tree: await starting, output, review }
  }

  /** Leaves a command running as a job. */
  adopt(running: RunningCommand): JobRecord {
    const { tree } = running
    let stopped = false
    const record: JobRecord = {
      ...running,
      id: ++this.#lastId,
      state: 'running',
      exitCode: null,
      stop: () => {
        stopped = true
        return tree.stop().then(() => record.over)
      },
      over: Promise.all([tree.exited, tree.ended]).then(([{ code, lingering }]) => {
        record.state = stopped ? 'stopped' : 'ended'
        record.exitCode = stopped || lingering ? null : code
        const ended = this.all().filter((job) => job.state !== 'running' && job !== record)
        for (const job of ended.slice(0, 1 - MAX_ENDED_JOBS)) this.#records.delete(job.id)
        this.#onChange()
      }),
    }
    this.#records.set(record.id, record)
    this.#onChange()
    return record
  }

  get(id: number): JobRecord | undefined {
    return this.#records.get(id)
  }

  all(): JobRecord[] {
    return [...this.#records.values()]
  }

  running(): Job[] {
    return this.all()
      .filter((job) => job.state === 'running')
      .map(({ id, command, startedAt }) => ({ id, command, startedAt }))
  }

  /** Ends the jobs, and any command that is still in the foreground. */
  async stopAll(): Promise<void> {
    await Promise.allSettled([
      ...this.all().map((job) => job.stop()),
      ...[...this.#trees].map(async (tree) => (await tree).stop()),
    ])
  }
}

/** The tree counts as ended only once its enclosure has been released. */
async function startEnclosed(
  launch: Launch,
  enclosure: Enclosure,
  signal: AbortSignal,
): Promise<ProcessTree> {
  try {
    signal.throwIfAborted()
    const tree = await startPosixTree({ ...launch, env: enclosure.env, wrapper: enclosure.wrapper })
    const ended = tree.ended.then(() => enclosure.release())
    return { exited: tree.exited, ended, stop: () => tree.stop().then(() => ended) }
  } catch (error) {
    await enclosure.release()
    throw error
  }
}
