/**
 * One life of the real app, driven through its window's bridge. It speaks Chromium's debugging protocol
 * itself, because Playwright hands over no process until that has started, and a start is to be killed too.
 */
import { type ChildProcess, spawn } from 'node:child_process'
import { EventEmitter, once } from 'node:events'
import { join } from 'node:path'
import type { Readable, Writable } from 'node:stream'
import { electronFlags } from '../../build/setup/electron.ts'
import { root as checkout } from '../../build/setup/paths.ts'
import type { Command, Reply, ResultOf } from '../../shared/commands.ts'
import type { Push } from '../../shared/pushes.ts'
import type { SessionRow } from '../../shared/rail.ts'
import { assets } from '../support/assets.ts'
import type { Folders } from '../support/folders.ts'
import { until } from './waiting.ts'

interface Incoming {
  id?: number
  result?: unknown
  error?: { message: string }
  method?: string
  params?: { payload: string }
}

const LISTEN = `void flotilla.subscribe((push) => {
  if (push.type !== 'progress' && push.event?.type !== 'streamed') hear(JSON.stringify(push))
})`

export class AppProcess extends EventEmitter<{ push: [Push]; synced: [] }> {
  /** The rail as the window last heard of it, oldest first. */
  readonly rows = new Map<string, SessionRow>()
  readonly pid: number
  killed = false
  readonly #child: ChildProcess
  readonly #exited: Promise<unknown>
  readonly #gone = new AbortController()
  readonly #answers = new Map<number, PromiseWithResolvers<unknown>>()
  #lastId = 0
  #sessionId: string | undefined

  constructor({ root, dataDir }: Folders) {
    super()
    const flags = [...electronFlags(), '--remote-debugging-pipe', '--disable-gpu']
    this.#child = spawn(assets.electron, [...flags, checkout], {
      cwd: root,
      // A group of its own, and the data folder's path in the environment, are how its leftovers are found.
      detached: true,
      env: { ...process.env, FLOTILLA_DATA_DIR: dataDir, TMPDIR: join(root, 'tmp') },
      stdio: ['ignore', 'ignore', 'ignore', 'pipe', 'pipe'],
    })
    this.pid = this.#child.pid ?? Number.NaN
    const end = (): void => void this.#child.kill('SIGKILL')
    process.once('exit', end)
    this.#exited = once(this.#child, 'exit').then(([code, signal]) => {
      process.off('exit', end)
      this.#gone.abort(new Error(`The app has ended (${signal ?? `status ${code}`}).`))
      for (const { reject } of this.#answers.values()) reject(this.#gone.signal.reason)
    })
    let held = ''
    for (const pipe of this.#child.stdio) pipe?.on('error', () => undefined)
    ;(this.#child.stdio[4] as Readable).setEncoding('utf8').on('data', (chunk: string) => {
      const texts = (held + chunk).split('\0')
      held = texts.pop() ?? ''
      for (const text of texts) this.#receive(JSON.parse(text))
    })
  }

  get running(): boolean {
    return !this.#gone.signal.aborted
  }

  /** Resolves once the window shows its rail, and `rows` holds it. */
  async connect(): Promise<void> {
    const { targetId } = await until(async () => {
      type Targets = { targetInfos: { targetId: string; type: string; url: string }[] }
      const { targetInfos } = await this.#call<Targets>('Target.getTargets')
      return targetInfos.find(({ type, url }) => type === 'page' && url.endsWith('index.html'))
    }, 'The app opened no window.')
    const attached = this.#call<{ sessionId: string }>('Target.attachToTarget', { targetId, flatten: true })
    this.#sessionId = (await attached).sessionId
    const drawn = (): Promise<boolean> =>
      this.#evaluate<boolean>("document.querySelector('nav.rail') !== null").catch(() => {
        // The page may be taking the place of the blank one.
        this.#gone.signal.throwIfAborted()
        return false
      })
    await until(drawn, 'The window drew no rail.')
    await this.#call('Runtime.addBinding', { name: 'hear' })
    await this.#evaluate(LISTEN)
    await this.sync()
  }

  /** Resolves once every push before it has been heard. */
  async sync(): Promise<void> {
    await Promise.all([once(this, 'synced', { signal: this.#gone.signal }), this.send({ type: 'app.sync' })])
  }

  ask<C extends Command>(command: C): Promise<Reply<ResultOf<C['type']>>> {
    return this.#evaluate(`flotilla.send(${JSON.stringify(command)})`)
  }

  /** The same, for a command that must not be refused. */
  async send<C extends Command>(command: C): Promise<ResultOf<C['type']>> {
    const reply = await this.ask(command)
    if (!reply.ok) throw new Error(`${command.type} was refused: ${reply.error.message}`)
    return reply.value
  }

  /** SIGKILL for the main process alone. */
  async kill(): Promise<void> {
    this.killed = true
    this.#child.kill('SIGKILL')
    await this.#exited
  }

  async #evaluate<Value>(expression: string): Promise<Value> {
    type Evaluated = { result: { value: Value; description?: string }; exceptionDetails?: unknown }
    const options = { expression, awaitPromise: true, returnByValue: true }
    const { result, exceptionDetails } = await this.#call<Evaluated>('Runtime.evaluate', options)
    if (exceptionDetails) throw new Error(`The window threw: ${result.description}`)
    return result.value
  }

  async #call<Result>(method: string, params: object = {}): Promise<Result> {
    this.#gone.signal.throwIfAborted()
    const id = ++this.#lastId
    const answer = Promise.withResolvers<unknown>()
    this.#answers.set(id, answer)
    const pipe = this.#child.stdio[3] as Writable
    pipe.write(`${JSON.stringify({ id, method, params, sessionId: this.#sessionId })}\0`)
    const timer = setTimeout(
      () => answer.reject(new Error(`The app hangs: ${method} has no answer.`)),
      60_000,
    )
    return (await answer.promise.finally(() => {
      clearTimeout(timer)
      this.#answers.delete(id)
    })) as Result
  }

  #receive({ id = 0, result, error, method, params }: Incoming): void {
    if (error) this.#answers.get(id)?.reject(new Error(error.message))
    else this.#answers.get(id)?.resolve(result)
    if (method !== 'Runtime.bindingCalled' || params === undefined) return
    const push: Push = JSON.parse(params.payload)
    const rows = push.type === 'app' ? push.state.rows : push.type === 'row' ? [push.row] : undefined
    for (const row of rows ?? []) this.rows.set(row.id, row)
    this.emit('push', push)
    if (push.type === 'app' && rows) this.emit('synced')
  }
}
