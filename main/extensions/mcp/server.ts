/** One entry's server: started when it is wanted, again after it has died, and stopped when it has long been unused. */

import { stripVTControlCharacters } from 'node:util'
import { FlotillaError, messageOf } from '../../../shared/errors.ts'
import type { JsonObject, ToolSpec } from '../../../shared/messages.ts'
import { unlessAborted, within } from '../../base/waiting.ts'
import type { Connection, RemoteTool } from './connection.ts'
import type { Entry } from './entry.ts'
import type { Listed } from './files.ts'
import { launchOf, type Places, redact } from './launch.ts'
import { fullName } from './names.ts'
import { shownSchema } from './schema.ts'

export interface ServerTool {
  spec: ToolSpec
  /** What the server calls it. */
  own: string
  /** The server's word, which nothing relies on. */
  readOnly: boolean
}

export interface CallOptions {
  signal: AbortSignal
  onProgress(text: string): void
}

const IDLE_MS = 30 * 60_000
const MAX_STDERR_CHARS = 4000
const MAX_DESCRIPTION_CHARS = 2000

export class Server {
  readonly name: string
  readonly prefix: string
  readonly entry: Entry
  /** As it last listed them. */
  tools: ServerTool[] | null = null
  state: 'stopped' | 'starting' | 'running' = 'stopped'
  failure: string | null = null
  /** When the start that is under way began, on the monotonic clock. */
  startedAt = 0
  readonly #places: Places
  readonly #onChange: () => void
  readonly #connections = new Set<Connection>()
  #current: Promise<Connection> | null = null
  #secrets: string[] = []
  #stderr = ''
  #idle: NodeJS.Timeout | undefined

  constructor(listed: Listed, entry: Entry, places: Places, onChange: () => void) {
    this.name = listed.name
    this.prefix = listed.prefix
    this.entry = entry
    this.#places = places
    this.#onChange = onChange
  }

  get stderr(): string {
    return this.redact(stripVTControlCharacters(this.#stderr)).slice(-MAX_STDERR_CHARS).trim()
  }

  redact(text: string): string {
    return redact(text, this.#secrets)
  }

  /** Rejects with a sentence about the server. */
  start(): Promise<Connection> {
    clearTimeout(this.#idle)
    this.#idle = setTimeout(() => this.#retire(null), IDLE_MS + this.entry.timeoutMs).unref()
    if (this.#current) return this.#current
    const isCurrent = (): boolean => this.#current === attempt
    const attempt = this.#connect(isCurrent).catch((error: unknown) => {
      const why = this.redact(messageOf(error))
      if (isCurrent()) this.#retire(why)
      throw new FlotillaError('input', why)
    })
    attempt.catch(() => undefined)
    this.#current = attempt
    this.startedAt = performance.now()
    this.#set('starting', this.failure)
    return attempt
  }

  /** The answer, or a `FlotillaError` in words for the model. */
  async call(tool: string, args: JsonObject, options: CallOptions, again = true): Promise<JsonObject> {
    const connection = await this.ready(options.signal)
    const attempt = this.#current
    const { timeoutMs } = this.entry
    const failed = (why: string): FlotillaError =>
      new FlotillaError(
        'input',
        `The MCP server ${this.name} failed during the call, which may have had its effect. ${this.redact(why)} A later call starts it again.`,
      )
    let answer: JsonObject | null
    try {
      answer = await connection.call(tool, args, { ...options, timeoutMs })
    } catch (error) {
      if (connection.loss?.expired && again) return this.call(tool, args, options, false)
      if (connection.loss) throw failed(connection.loss.why)
      throw new FlotillaError('input', `The call failed. ${this.redact(messageOf(error))}`)
    }
    if (answer) return answer
    const why = `It gave no answer in ${timeoutMs / 1000} s.`
    if (this.#current === attempt) this.#retire(why)
    throw failed(why)
  }

  /** Starts it for a call, unless the task is stopped first. */
  async ready(signal: AbortSignal): Promise<Connection> {
    const started = this.start().catch((error: unknown) => {
      throw new FlotillaError('input', `The MCP server ${this.name} cannot start. ${messageOf(error)}`)
    })
    const connection = await unlessAborted(within(started, Math.max(this.entry.timeoutMs, 30_000)), signal)
    if (connection === 'late')
      throw new FlotillaError('input', `The MCP server ${this.name} is still starting.`)
    return connection
  }

  /** Resolves once none of its processes is left. */
  async stop(): Promise<void> {
    this.#retire(null)
    await Promise.all([...this.#connections].map((connection) => connection.close()))
  }

  async #connect(isCurrent: () => boolean): Promise<Connection> {
    const [{ Connection }, launch] = await Promise.all([
      import('./connection.ts'),
      launchOf(this.entry, this.#places),
    ])
    if (!isCurrent()) throw new Error('It was stopped.')
    this.#secrets = launch.secrets
    this.#stderr = ''
    const connection = new Connection(launch, {
      onStderr: (text) => {
        this.#stderr = (this.#stderr + text).slice(-2 * MAX_STDERR_CHARS)
      },
      onLoss: ({ why }) => isCurrent() && this.#retire(this.redact(why)),
      onTools: (tools) => {
        if (!isCurrent()) return
        this.tools = [...new Map(tools.map((tool) => [tool.name, this.#toolOf(tool)])).values()]
        this.#onChange()
      },
    })
    this.#connections.add(connection)
    void connection.ended.then(() => this.#connections.delete(connection))
    try {
      await connection.open()
    } catch (error) {
      void connection.close()
      throw connection.loss ? new Error(connection.loss.why) : error
    }
    if (isCurrent()) this.#set('running', null)
    return connection
  }

  #toolOf({ name, description, inputSchema, annotations }: RemoteTool): ServerTool {
    const spec = {
      name: fullName(this.prefix, name),
      description: description.trim().slice(0, MAX_DESCRIPTION_CHARS).toWellFormed() || name,
      parameters: shownSchema(inputSchema),
    }
    return { spec, own: name, readOnly: annotations.readOnlyHint === true }
  }

  #retire(failure: string | null): void {
    clearTimeout(this.#idle)
    this.#current?.then(
      (connection) => connection.retire(),
      () => undefined,
    )
    this.#current = null
    this.#set('stopped', failure)
  }

  #set(state: Server['state'], failure: string | null): void {
    this.state = state
    this.failure = failure
    this.#onChange()
  }
}
