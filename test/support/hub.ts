/** A model hub on loopback, for `HF_ENDPOINT`. Like the real one, it redirects to a file server of another origin. */
import { createHash } from 'node:crypto'
import { createReadStream, statSync } from 'node:fs'
import type { IncomingMessage, ServerResponse } from 'node:http'
import { setTimeout as delay } from 'node:timers/promises'
import { serveOnLoopback } from './loopback.ts'

export interface HubFaults {
  /** Breaks the connection once this fraction of the file has been sent. Strikes once. */
  dropAt?: number
  /** Goes silent once this fraction of the file has been sent. Strikes once. */
  stallAt?: number
  ignoreRange?: boolean
  /** Lists a hash that the file does not have. */
  wrongHash?: boolean
  /** Lists this size in place of the file's. */
  size?: number
  /** Answers every request with this status. */
  status?: number
  /** Answers 401 without this token. */
  token?: string
  /** Bytes a second. */
  throttle?: number
}

export interface HubOptions extends HubFaults {
  /** From `owner/repository/file` to the local file to serve. */
  files: Record<string, string>
}

interface HubRequest {
  server: 'hub' | 'files'
  path: string
  range: string | null
  authorization: string | null
}

export interface Hub {
  url: string
  requests: HubRequest[]
  /** Can be changed while the hub runs. */
  faults: HubFaults
  stop(): Promise<void>
}

export async function startHub({ files, ...faults }: HubOptions): Promise<Hub> {
  const requests: HubRequest[] = []
  const hashes = new Map<string, string>()
  for (const path of new Set(Object.values(files))) hashes.set(path, await sha256Of(path))
  const record = (server: HubRequest['server'], { url = '', headers }: IncomingMessage): string => {
    const path = decodeURIComponent(url)
    requests.push({
      server,
      path,
      range: headers.range ?? null,
      authorization: headers.authorization ?? null,
    })
    return path
  }
  const tree = (repository: string): object[] =>
    Object.entries(files)
      .filter(([name]) => name.startsWith(`${repository}/`))
      .map(([name, local]) => {
        const size = faults.size ?? statSync(local).size
        const oid = faults.wrongHash ? '0'.repeat(64) : hashes.get(local)
        return { type: 'file', path: name.slice(repository.length + 1), size, lfs: { oid, size } }
      })

  const fileServer = await serveOnLoopback((request, response) => {
    const local = files[record('files', request).slice(1)]
    if (local) sendFile(local, request, response, faults).catch(() => response.destroy())
    else response.writeHead(404).end()
  })
  const hub = await serveOnLoopback((request, response) => {
    const path = record('hub', request)
    const entries = tree(/^\/api\/models\/(.+?)\/tree\/main/.exec(path)?.[1] ?? '')
    const name = path.slice(1).replace('/resolve/main/', '/')
    if (faults.status) response.writeHead(faults.status).end()
    else if (faults.token && request.headers.authorization !== `Bearer ${faults.token}`)
      response.writeHead(401).end()
    else if (entries.length > 0)
      response.setHeader('content-type', 'application/json').end(JSON.stringify(entries))
    else if (name in files)
      response.writeHead(302, { location: `${fileServer.url}/${encodeURI(name)}` }).end()
    else response.writeHead(404).end()
  })
  const stop = async (): Promise<void> => void (await Promise.all([hub.stop(), fileServer.stop()]))
  return { url: hub.url, requests, faults, stop }
}

async function sendFile(
  path: string,
  request: IncomingMessage,
  response: ServerResponse,
  faults: HubFaults,
): Promise<void> {
  const { size } = statSync(path)
  const { dropAt, stallAt, throttle, ignoreRange } = faults
  Object.assign(faults, { dropAt: undefined, stallAt: undefined })
  const start = ignoreRange ? 0 : Number(/^bytes=(\d+)-$/.exec(request.headers.range ?? '')?.[1] ?? 0)
  if (start >= size) return void response.writeHead(416).end()
  if (start > 0) response.setHeader('content-range', `bytes ${start}-${size - 1}/${size}`)
  response.writeHead(start > 0 ? 206 : 200, { 'content-length': size - start }).flushHeaders()

  const end = Math.floor(size * (dropAt ?? stallAt ?? 1))
  const highWaterMark = throttle ? Math.ceil(throttle / 20) : 2 ** 20
  for await (const chunk of end > start
    ? createReadStream(path, { start, end: end - 1, highWaterMark })
    : []) {
    if (response.destroyed) return
    await new Promise((resolve) => response.write(chunk, resolve))
    if (throttle) await delay((chunk.length / throttle) * 1000)
  }
  if (dropAt !== undefined) response.socket?.end()
  else if (stallAt === undefined) response.end()
}

async function sha256Of(path: string): Promise<string> {
  const hash = createHash('sha256')
  for await (const chunk of createReadStream(path)) hash.update(chunk)
  return hash.digest('hex')
}
