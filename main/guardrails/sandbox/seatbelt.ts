/** macOS. Each command runs under `sandbox-exec`, with a profile in which the last matching rule decides. */
import { mkdtemp, realpath, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { type Driver, HOLD } from './driver.ts'
import { foldersAbove, type Region, type View, writable } from './view.ts'

/** What the C library needs to look up users, log, and find its folders. Neither the keychain nor `open` is here. */
const SERVICES = [
  'com.apple.system.opendirectoryd.libinfo',
  'com.apple.system.opendirectoryd.membership',
  'com.apple.system.notification_center',
  'com.apple.system.logger',
  'com.apple.logd',
  'com.apple.bsd.dirhelper',
  'com.apple.FSEvents',
  'com.apple.PowerManagement.control',
]
const NETWORK_SERVICES = [
  'com.apple.SystemConfiguration.DNSConfiguration',
  'com.apple.SystemConfiguration.configd',
  'com.apple.dnssd.service',
  'com.apple.networkd',
  'com.apple.ocspd',
  'com.apple.trustd',
  'com.apple.trustd.agent',
]

const BASE = [
  '(version 1)',
  '(deny default)',
  '(allow process-fork process-exec sysctl-read pseudo-tty ipc-posix-sem ipc-posix-shm system-socket)',
  '(allow signal (target same-sandbox))',
  '(allow process-info* (target same-sandbox))',
  '(allow file-read*)',
  '(allow file-write* file-ioctl (regex #"^/dev/(null|zero|u?random|tty|ptmx|dtracehelper|std(out|err)|fd/[0-9]+)$"))',
  '(allow file-read* file-write* file-ioctl (require-all (regex #"^/dev/ttys[0-9]+$") (extension "com.apple.sandbox.pty")))',
  // `mktemp` and the stubs of the developer tools write here, whatever TMPDIR says.
  '(allow file-write* (regex #"^/private/var/folders/[^/]+/[^/]+/T/(tmp\\.|xcrun_db)"))',
]

export function seatbelt(sandboxExec: string): Driver {
  return {
    platform: 'darwin',
    holder: HOLD,
    async tmpFor() {
      // The data folder's path has a space, and is too long for a socket.
      const tmp = await realpath(await mkdtemp(join(tmpdir(), 'flotilla-')))
      return { outside: tmp, inside: tmp }
    },
    wishes: async ({ tmp }) => [writable(tmp)],
    async wrap({ view, network }, _room, _cwd, file) {
      await writeFile(file, profileOf(view, network))
      return [sandboxExec, '-f', file]
    },
  }
}

export function profileOf(view: View, network: boolean): string {
  const services = [...SERVICES, ...(network ? NETWORK_SERVICES : [])]
  const pinned = new Set(view.flatMap((region) => foldersAbove(view, region)))
  // Programs find their own folder by listing each one above it.
  const listed = new Set(
    view.filter(({ sight }) => sight !== 'hidden').flatMap(({ path }) => parentsOf(path)),
  )
  return [
    ...BASE,
    `(allow mach-lookup ${services.map((name) => `(global-name ${quoted(name)})`).join(' ')})`,
    ...(network ? ANY_HOST : LOOPBACK),
    ...view.flatMap(rulesOf),
    ...[...listed].map((folder) => `(allow file-read-data (literal ${quoted(folder)}))`),
    ...[...pinned].map((folder) => `(deny file-write-unlink (literal ${quoted(folder)}))`),
    '',
  ].join('\n')
}

const LOOPBACK = [
  '(allow network-bind network-inbound (local ip "localhost:*"))',
  '(allow network-outbound (remote ip "localhost:*"))',
]
const ANY_HOST = [
  '(allow network-bind network-inbound (local ip "*:*"))',
  '(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))',
]

/** A socket can be used only where files can be written. */
function rulesOf({ path, sight }: Region): string[] {
  const where = `(subpath ${quoted(path)})`
  return [
    `(${sight === 'hidden' ? 'deny' : 'allow'} file-read-data ${where})`,
    `(${sight === 'write' ? 'allow' : 'deny'} file-write* network-bind network-outbound ${where})`,
  ]
}

function parentsOf(path: string): string[] {
  const parent = dirname(path)
  return parent === path ? [] : [parent, ...parentsOf(parent)]
}

function quoted(text: string): string {
  return `"${text.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`
}
