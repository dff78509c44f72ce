import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { execa } from 'execa'
import { hasXEmbedTray, xEmbedTrayEnds } from './xembed-tray.ts'

const WATCHER = 'org.kde.StatusNotifierWatcher'
const PATH = '/StatusNotifierWatcher'
const PROPERTY = 'IsStatusNotifierHostRegistered'
const GET = 'org.freedesktop.DBus.Properties.Get'

/** The same question for each of the programs that a desktop may have. */
const QUESTIONS: [string, ...string[]][] = [
  ['gdbus', 'call', '--session', '-d', WATCHER, '-o', PATH, '-m', GET, WATCHER, PROPERTY],
  ['busctl', '--user', 'get-property', WATCHER, PATH, WATCHER, PROPERTY],
  [
    'dbus-send',
    '--session',
    '--print-reply',
    `--dest=${WATCHER}`,
    PATH,
    GET,
    `string:${WATCHER}`,
    `string:${PROPERTY}`,
  ],
]

const MATCHES = [
  `"type=signal,member=NameOwnerChanged,arg0=${WATCHER}"`,
  `"type=signal,interface=${WATCHER},member=StatusNotifierHostUnregistered"`,
]
/** Prints something when the host may have gone. It ends when its input does, and so with the app, even a killed one. */
const MONITOR = `exec 3<&0
(read -r _ <&3; kill 0) >/dev/null &
command -v gdbus >/dev/null && exec gdbus monitor --session -d ${WATCHER}
command -v busctl >/dev/null && exec busctl --user monitor --match ${MATCHES.join(' --match ')}
exec dbus-monitor --session ${MATCHES.join(' ')}`

/** Calls `onDoubt` whenever the tray may have gone. Resolves when it can watch no longer, or the signal aborts. */
export async function watchTray(onDoubt: () => void, signal: AbortSignal): Promise<void> {
  if (!(await hasStatusNotifierHost())) return xEmbedTrayEnds(signal).catch(() => undefined)
  const monitor = spawn('/bin/sh', ['-c', MONITOR], { detached: true, stdio: ['pipe', 'pipe', 'ignore'] })
  monitor.stdout.on('data', onDoubt)
  // It may have gone before the monitor was listening.
  onDoubt()
  await once(monitor, 'exit', { signal }).catch(() => undefined)
  monitor.stdin.destroy()
}

/** Whether the desktop shows tray icons, which Electron does not tell. When in doubt, it does not. */
export async function hasTray(): Promise<boolean> {
  if (process.platform !== 'linux') return true
  return (await hasStatusNotifierHost()) || (await hasXEmbedTray().catch(() => false))
}

async function hasStatusNotifierHost(): Promise<boolean> {
  const { DBUS_SESSION_BUS_ADDRESS, XDG_RUNTIME_DIR } = process.env
  // With no bus to be found, these programs would start one.
  if (!DBUS_SESSION_BUS_ADDRESS && !(XDG_RUNTIME_DIR && existsSync(join(XDG_RUNTIME_DIR, 'bus'))))
    return false
  for (const [program, ...args] of QUESTIONS) {
    const { code, stdout } = await execa(program, args, { reject: false, timeout: 3_000 })
    if (code !== 'ENOENT') return /\btrue\b/.test(stdout)
  }
  return false
}
