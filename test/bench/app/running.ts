/** Runs Electron with no debugger attached, since one costs time and memory of its own. */
import { type ChildProcess, spawn } from 'node:child_process'
import { once } from 'node:events'
import { fileURLToPath } from 'node:url'
import { electronFlags } from '../../../build/setup/electron.ts'
import { root } from '../../../build/setup/paths.ts'
import { assets } from '../../support/assets.ts'
import type { Probed } from './probe.ts'

const beside = (name: string): string => fileURLToPath(new URL(name, import.meta.url))
const ANSWER_MS = 30_000

interface Answer {
  id: number
  value?: unknown
  error?: string
}

export class Running {
  /** In milliseconds since the epoch. */
  readonly startedAt = Date.now()
  readonly #process: ChildProcess
  readonly #waiting = new Map<number, (answer: Answer) => void>()
  readonly #ready = this.#answer(0, 'its start')
  readonly #exited: Promise<unknown>
  #lastId = 0

  constructor(
    program: 'flotilla' | 'empty',
    dataDir: string,
    { timers = false, env: own = {} as NodeJS.ProcessEnv } = {},
  ) {
    const args = [
      ...electronFlags(),
      '-r',
      beside('probe.ts'),
      program === 'empty' ? beside('empty.ts') : root,
    ]
    const env = {
      ...process.env,
      ...own,
      FLOTILLA_DATA_DIR: dataDir,
      ...(timers && { FLOTILLA_BENCH_TIMERS: '1' }),
    }
    this.#process = spawn(assets.electron, args, { env, stdio: ['ignore', 'ignore', 'ignore', 'ipc'] })
    this.#process.on('message', (answer: Answer) => this.#waiting.get(answer.id)?.(answer))
    this.#exited = once(this.#process, 'exit')
  }

  get pid(): number {
    return this.#process.pid ?? 0
  }

  /** The function is sent as its source, so it can use nothing around it. */
  async inMain<Value, Input = undefined>(
    work: (probed: Probed, input: Input) => Value,
    input?: Input,
  ): Promise<Awaited<Value>> {
    await this.#ready
    const id = ++this.#lastId
    const answer = this.#answer(id, typeof input === 'string' ? input.slice(0, 40) : 'a question')
    this.#process.send({ id, source: String(work), input })
    return (await answer) as Awaited<Value>
  }

  inPage<Value, Input = undefined>(work: (input: Input) => Value, input?: Input): Promise<Awaited<Value>> {
    return this.inMain(
      async ({ page }, source: string) => (await page).executeJavaScript(source),
      `(${work})(${JSON.stringify(input)})`,
    )
  }

  closeWindow(): Promise<void> {
    return this.inMain(async ({ electron, page }) => {
      const window = electron.BrowserWindow.fromWebContents(await page)
      await new Promise<void>((resolve) => window?.once('closed', () => resolve()).close())
    })
  }

  async [Symbol.asyncDispose](): Promise<void> {
    if (this.#process.connected) this.#process.disconnect()
    await this.#exited
  }

  #answer(id: number, to: string): Promise<unknown> {
    return new Promise((resolve, reject) => {
      const timer = setTimeout(
        () => reject(new Error(`Electron gave no answer to: ${to}`)),
        ANSWER_MS,
      ).unref()
      this.#waiting.set(id, ({ value, error }) => {
        clearTimeout(timer)
        this.#waiting.delete(id)
        if (error === undefined) resolve(value)
        else reject(new Error(error))
      })
    })
  }
}
