import { readdirSync } from 'node:fs'
import { capture, onPath, say } from './process.ts'

/** What one need is called by each package manager. Debian's later `t64` names come first where they exist. */
interface Need {
  apt: string[]
  dnf: string
  pacman: string
}

const need = (apt: string, dnf: string, pacman: string): Need => ({ apt: apt.split('|'), dnf, pacman })

const LIBRARIES: Record<string, Need> = {
  'libgtk-3.so.0': need('libgtk-3-0t64|libgtk-3-0', 'gtk3', 'gtk3'),
  'libnss3.so': need('libnss3', 'nss', 'nss'),
  'libasound.so.2': need('libasound2t64|libasound2', 'alsa-lib', 'alsa-lib'),
  'libgbm.so.1': need('libgbm1', 'mesa-libgbm', 'mesa'),
  'libXss.so.1': need('libxss1', 'libXScrnSaver', 'libxss'),
  'libXtst.so.6': need('libxtst6', 'libXtst', 'libxtst'),
  'libnotify.so.4': need('libnotify4', 'libnotify', 'libnotify'),
}
const FONT = need('fonts-dejavu-core', 'dejavu-sans-fonts', 'ttf-dejavu')
const DISPLAY_PROGRAMS: Record<string, Need> = {
  Xvfb: need('xvfb', 'xorg-x11-server-Xvfb', 'xorg-server-xvfb'),
  openbox: need('openbox', 'openbox', 'openbox'),
  trayer: need('trayer', 'trayer', 'trayer'),
  xdotool: need('xdotool', 'xdotool', 'xdotool'),
}
const SANDBOX_PROGRAMS: Record<string, Need> = {
  bwrap: need('bubblewrap', 'bubblewrap', 'bubblewrap'),
  nsenter: need('util-linux', 'util-linux', 'util-linux'),
  ip: need('iproute2', 'iproute', 'iproute2'),
}

function hasFont(): boolean {
  try {
    return readdirSync('/usr/share/fonts', { recursive: true }).some((name) =>
      /\.(ttf|otf|ttc)$/.test(`${name}`),
    )
  } catch {
    return false
  }
}

async function aptName({ apt }: Need): Promise<string> {
  for (const name of apt.slice(0, -1)) {
    if (await capture('apt-cache', ['show', name]).catch(() => '')) return name
  }
  return apt.at(-1) as string
}

async function installCommand(needs: Need[]): Promise<[string, ...string[]] | undefined> {
  if (onPath('apt-get')) {
    return ['apt-get', 'install', '-y', '--no-install-recommends', ...(await Promise.all(needs.map(aptName)))]
  }
  if (onPath('dnf')) return ['dnf', 'install', '-y', ...needs.map((each) => each.dnf)]
  if (onPath('pacman'))
    return ['pacman', '-S', '--needed', '--noconfirm', ...needs.map((each) => each.pacman)]
  return undefined
}

async function provide(missing: [name: string, need: Need][]): Promise<void> {
  if (missing.length === 0) return
  const names = missing.map(([name]) => name).join(', ')
  const isRoot = process.getuid?.() === 0
  // A repository that fails to refresh need not be the one that holds these packages.
  if (isRoot && onPath('apt-get')) await capture('apt-get', ['update']).catch(() => '')
  const command = await installCommand(missing.map(([, each]) => each))
  if (!command) throw new Error(`This system lacks ${names}. Install them with its package manager.`)
  if (!isRoot) throw new Error(`This system lacks ${names}. Install them with:\n  sudo ${command.join(' ')}`)
  say(`Installing system packages for ${names}`)
  await capture(command[0], command.slice(1), { env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' } })
}

/** The tests run commands in the real sandbox, and the app in a network of its own. The app itself starts without one, and says so. */
export async function ensureSandboxPackages(): Promise<void> {
  if (process.platform === 'linux')
    await provide(Object.entries(SANDBOX_PROGRAMS).filter(([program]) => !onPath(program)))
}

/** What Electron needs of Linux, and with `virtualDisplay` what the tests need to give it a desktop. */
export async function ensureSystemPackages({ virtualDisplay = false } = {}): Promise<void> {
  if (process.platform !== 'linux') return
  // Without a linker cache, as on NixOS, there is no telling what is missing.
  const known = await capture(onPath('ldconfig') ?? '/sbin/ldconfig', ['-p']).catch(() => '')
  const missing = Object.entries(LIBRARIES).filter(([library]) => known && !known.includes(`${library} `))
  if (known && !hasFont()) missing.push(['a font', FONT])
  if (virtualDisplay)
    missing.push(...Object.entries(DISPLAY_PROGRAMS).filter(([program]) => !onPath(program)))
  await provide(missing)
}
