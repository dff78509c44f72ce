/** One run of a server, from its handshake to its end. This file and the SDK load on first use. */
import { Client } from '@modelcontextprotocol/sdk/client/index.js'
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js'
import { ErrorCode, McpError, ToolListChangedNotificationSchema } from '@modelcontextprotocol/sdk/types.js'
import { z } from 'zod'
import type { JsonObject } from '../../../shared/messages.ts'
import { MAX_CALL_MS } from './entry.ts'
import type { Launch } from './launch.ts'
import { type Listeners, type Loss, transportOf } from './transports.ts'

const START_MS = 120_000
const MAX_TOOLS = 1000

/** Looser than the SDK's, which give up a whole list or result for one odd member. */
const toolSchema = z.object({
  name: z.string(),
  description: z.string().catch(''),
  inputSchema: z.custom<JsonObject>().optional(),
  annotations: z.object({ readOnlyHint: z.boolean().optional() }).catch({}),
  execution: z.object({ taskSupport: z.string().optional() }).catch({}),
})
const pageSchema = z.object({ tools: z.array(z.unknown()), nextCursor: z.string().nullish() })

export type RemoteTool = z.infer<typeof toolSchema>

export class Connection {
  /** Why it ended, unless it was closed on purpose. */
  loss: Loss | null = null
  readonly #client = new Client({ name: 'flotilla', version: '1' })
  readonly #transport: Transport
  readonly #over = Promise.withResolvers<never>()
  readonly #onTools: (tools: RemoteTool[]) => void
  #closed: Promise<void> | null = null
  #calls = 0
  #retired = false

  constructor(launch: Launch, listeners: Listeners & { onTools(tools: RemoteTool[]): void }) {
    this.#onTools = listeners.onTools
    this.#over.promise.catch(() => undefined)
    this.#transport = transportOf(launch, {
      onStderr: listeners.onStderr,
      onLoss: (loss) => {
        if (this.#closed) return
        this.loss = loss
        void this.close()
        listeners.onLoss(loss)
      },
    })
  }

  async open(): Promise<void> {
    this.#client.setNotificationHandler(ToolListChangedNotificationSchema, () => this.#list())
    const late = setTimeout(
      () => this.#over.reject(new Error(`It did not answer in ${START_MS / 1000} s.`)),
      START_MS,
    )
    try {
      const connected = this.#client.connect(this.#transport, { timeout: 2 * START_MS })
      await Promise.race([connected.then(() => this.#list()), this.#over.promise])
    } finally {
      clearTimeout(late)
    }
  }

  /** Resolves with null when the server stays silent for `timeoutMs`. */
  async call(
    name: string,
    args: JsonObject,
    {
      signal,
      timeoutMs,
      onProgress,
    }: { signal: AbortSignal; timeoutMs: number; onProgress(text: string): void },
  ): Promise<JsonObject | null> {
    signal.throwIfAborted()
    // The SDK keeps listening to a signal, and would cancel calls that ended long ago.
    const own = new AbortController()
    const cancel = (): void => own.abort('The user stopped the task.')
    signal.addEventListener('abort', cancel)
    this.#calls += 1
    try {
      const request = { method: 'tools/call', params: { name, arguments: args } } as const
      const answer = this.#client.request(request, z.custom<JsonObject>(), {
        signal: own.signal,
        timeout: timeoutMs,
        resetTimeoutOnProgress: true,
        maxTotalTimeout: MAX_CALL_MS,
        onprogress: ({ progress, total, message }) =>
          onProgress(message ?? (total ? `${progress} of ${total}` : String(progress))),
      })
      return await Promise.race([answer, this.#over.promise])
    } catch (error) {
      signal.throwIfAborted()
      if (error instanceof McpError && error.code === ErrorCode.RequestTimeout) return null
      throw error
    } finally {
      signal.removeEventListener('abort', cancel)
      this.#calls -= 1
      if (this.#retired) this.retire()
    }
  }

  /** Closes once the calls of other sessions have ended. */
  retire(): void {
    this.#retired = true
    if (this.#calls === 0) void this.close()
  }

  get ended(): Promise<void> {
    return this.#over.promise.catch(() => this.close())
  }

  /** Resolves once no process of the server is left. */
  close(): Promise<void> {
    this.#over.reject(new Error(this.loss?.why ?? 'It was stopped.'))
    this.#closed ??= Promise.resolve()
      .then(() => this.#transport.close())
      .catch(() => undefined)
    return this.#closed
  }

  async #list(): Promise<void> {
    const tools: RemoteTool[] = []
    let cursor: string | undefined
    for (let pages = 0; this.#client.getServerCapabilities()?.tools && pages < MAX_TOOLS; pages++) {
      const page = await this.#client.request({ method: 'tools/list', params: { cursor } }, pageSchema)
      tools.push(...page.tools.flatMap((tool) => toolSchema.safeParse(tool).data ?? []))
      cursor = page.nextCursor ?? undefined
      if (!cursor || tools.length >= MAX_TOOLS) break
    }
    // A tool that runs only as one of MCP's own tasks cannot be called.
    this.#onTools(tools.filter(({ execution }) => execution.taskSupport !== 'required').slice(0, MAX_TOOLS))
  }
}
