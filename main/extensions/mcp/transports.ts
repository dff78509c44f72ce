/** The three ways to reach a server. Each tells why it was lost, where the SDK's would wait or try again. */
import { SSEClientTransport } from '@modelcontextprotocol/sdk/client/sse.js'
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js'
import { ReadBuffer, serializeMessage } from '@modelcontextprotocol/sdk/shared/stdio.js'
import type { FetchLike, Transport } from '@modelcontextprotocol/sdk/shared/transport.js'
import { messageOf } from '../../../shared/errors.ts'
import { directFetch } from '../../engine/endpoint/direct-fetch.ts'
import { oneLine } from '../../workspace/excerpt.ts'
import type { Launch } from './launch.ts'
import { startProcess } from './process.ts'

export interface Loss {
  /** A sentence about the server. */
  why: string
  /** The server has forgotten this client, and did not take the request. */
  expired?: boolean
}

export interface Listeners {
  onStderr(text: string): void
  onLoss(loss: Loss): void
}

const MAX_MESSAGE_MB = 32
const FAREWELL_MS = 1000

export function transportOf(launch: Launch, listeners: Listeners): Transport {
  return launch.transport === 'stdio' ? overStdio(launch, listeners) : overHttp(launch, listeners)
}

function overStdio(launch: Launch, { onStderr, onLoss }: Listeners): Transport {
  const { child, ended, stop } = startProcess(launch)
  const buffer = new ReadBuffer({ maxBufferSize: MAX_MESSAGE_MB * 2 ** 20 })
  const closed = ended.then((end) => {
    onLoss({ why: describeEnd(end, launch.target) })
    transport.onclose?.()
  })
  function read(chunk: Buffer): void {
    try {
      buffer.append(chunk)
    } catch {
      onLoss({ why: `It sent a message of more than ${MAX_MESSAGE_MB} MB.` })
      return
    }
    for (;;) {
      try {
        const message = buffer.readMessage()
        if (message === null) return
        transport.onmessage?.(message)
      } catch {
        // Many servers print a banner or a log line between their messages.
      }
    }
  }
  const transport: Transport = {
    async start() {
      child.stdout?.on('data', read)
      child.stderr?.setEncoding('utf8').on('data', onStderr)
    },
    send: async (message) => void child.stdin?.write(serializeMessage(message)),
    close() {
      stop()
      return closed
    },
  }
  return transport
}

function describeEnd(end: number | Error | null, command: string): string {
  if (end === 127)
    return `The command ${command}, or one that it runs, was not found. Install it, or give its full path.`
  if (end === 126) return `The command ${command} is not a program that can be run.`
  if (end instanceof Error) return `The command ${command} could not be run: ${end.message}.`
  return end === null ? 'Its process was killed.' : `Its process ended with exit code ${end}.`
}

function overHttp(launch: Launch, { onLoss }: Listeners): Transport {
  const url = new URL(launch.target)
  const legacy = launch.transport === 'sse'
  const fetch: FetchLike = async (input, init = {}) => {
    const headers = Object.fromEntries(new Headers(init.headers))
    // The stream for a server's own news is optional, and would be kept up while idle.
    if (!legacy && init.method === 'GET' && !('last-event-id' in headers))
      return new Response(null, { status: 405 })
    const signal = init.method === 'DELETE' ? AbortSignal.timeout(FAREWELL_MS) : init.signal
    const response = await directFetch(headers)(input, { ...init, signal })
    const { status } = response
    if (status === 401 || status === 403)
      onLoss({
        why: `It refused access (HTTP ${status}). Put its token in "headers": signing in is not offered.`,
      })
    else if (status >= 400)
      onLoss({
        why: `It answered HTTP ${status}.`,
        expired: 'mcp-session-id' in headers && (status === 404 || status === 400),
      })
    return response
  }
  const options = { fetch, requestInit: { headers: launch.headers } }
  const transport = legacy
    ? new SSEClientTransport(url, options)
    : new StreamableHTTPClientTransport(url, options)
  transport.onerror = (error) => {
    const cause = oneLine(messageOf(error), 200) || ('code' in error ? String(error.code) : error.name)
    onLoss({ why: `The connection to ${url.host} failed: ${cause}.` })
  }
  if (transport instanceof StreamableHTTPClientTransport) {
    const close = transport.close.bind(transport)
    transport.close = () => transport.terminateSession().then(close, close)
  }
  return transport
}
