/** An XEmbed tray is known by the X selection that it owns. No common program prints that, so this asks the server. */
import { once } from 'node:events'
import { readFile } from 'node:fs/promises'
import { connect, type Socket } from 'node:net'
import { homedir } from 'node:os'
import { join } from 'node:path'

const COOKIE = 'MIT-MAGIC-COOKIE-1'
const LITTLE_ENDIAN = 0x6c
const CHANGE_WINDOW_ATTRIBUTES = 2
const EVENT_MASK = 0x800
const STRUCTURE_NOTIFY = 0x2_0000
const DESTROY_NOTIFY = 17
const INTERN_ATOM = 16
const GET_SELECTION_OWNER = 23
const SUCCESS = 1
const TIMEOUT_MS = 3_000

export function hasXEmbedTray(): Promise<boolean> {
  return withTrayWindow(async () => undefined)
}

/** Resolves once the tray's window is gone, or the signal aborts. */
export async function xEmbedTrayEnds(signal: AbortSignal): Promise<void> {
  await withTrayWindow(async (socket, window) => {
    socket.write(
      Buffer.concat([shorts(CHANGE_WINDOW_ATTRIBUTES, 4), longs(window, EVENT_MASK, STRUCTURE_NOTIFY)]),
    )
    for (;;) {
      const [code] = await read(socket, 32, signal)
      // 0 is an error: the window went before it could be watched.
      if (code === 0 || code === DESTROY_NOTIFY) return
    }
  })
}

/** Resolves with whether there is one. */
async function withTrayWindow(use: (socket: Socket, window: number) => Promise<void>): Promise<boolean> {
  const [, display, screen = '0'] = /^(?:unix)?:(\d+)(?:\.(\d+))?$/.exec(process.env.DISPLAY ?? '') ?? []
  // A Wayland client cannot put its icon in Xwayland's tray.
  if (display === undefined || process.env.WAYLAND_DISPLAY) return false
  const cookie = await cookieFor(display)
  const signal = AbortSignal.timeout(TIMEOUT_MS)
  const socket = connect(`/tmp/.X11-unix/X${display}`).on('error', () => undefined)
  async function request(...parts: Buffer[]): Promise<number> {
    socket.write(Buffer.concat(parts))
    const reply = await read(socket, 32, signal)
    return reply[0] === SUCCESS ? reply.readUInt32LE(8) : 0
  }
  try {
    const method = Buffer.from(cookie.length > 0 ? COOKIE : '')
    const greeting = shorts(LITTLE_ENDIAN, 11, 0, method.length, cookie.length, 0)
    socket.write(Buffer.concat([greeting, padded(method), padded(cookie)]))
    const head = await read(socket, 8, signal)
    if (head[0] !== SUCCESS) return false
    await read(socket, head.readUInt16LE(6) * 4, signal)
    const name = Buffer.from(`_NET_SYSTEM_TRAY_S${screen}`)
    const atom = await request(shorts(INTERN_ATOM, 2 + padded(name).length / 4, name.length, 0), padded(name))
    const window = await request(shorts(GET_SELECTION_OWNER, 2), longs(atom))
    if (window !== 0) await use(socket, window)
    return window !== 0
  } finally {
    socket.destroy()
  }
}

/** The display's entry in the user's authority file, as every X client presents it. */
async function cookieFor(display: string): Promise<Buffer> {
  const none = Buffer.alloc(0)
  const file = await readFile(process.env.XAUTHORITY || join(homedir(), '.Xauthority')).catch(() => none)
  let at = 0
  function field(): Buffer {
    const start = at + 2
    at = start + file.readUInt16BE(at)
    return file.subarray(start, at)
  }
  while (at < file.length) {
    at += 2
    const [, number, method, cookie] = [field(), String(field()), String(field()), field()]
    if (method === COOKIE && (number === display || number === '')) return cookie
  }
  return none
}

async function read(socket: Socket, length: number, signal: AbortSignal): Promise<Buffer> {
  for (;;) {
    const bytes: Buffer | null = socket.read(length)
    if (bytes) return bytes
    await once(socket, 'readable', { signal })
  }
}

function shorts(...values: number[]): Buffer {
  const bytes = Buffer.alloc(values.length * 2)
  for (const [index, value] of values.entries()) bytes.writeUInt16LE(value, index * 2)
  return bytes
}

function longs(...values: number[]): Buffer {
  return shorts(...values.flatMap((value) => [value & 0xffff, value >>> 16]))
}

function padded(bytes: Buffer): Buffer {
  return Buffer.concat([bytes], Math.ceil(bytes.length / 4) * 4)
}
