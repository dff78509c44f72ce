/**
 * Linux. One idle bwrap holds a session's process and network namespaces, so that its commands see each
 * other's servers and processes. Each command joins them, and gets fresh mounts from a bwrap of its own.
 */
import { mkdir, readFile, realpath, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { isWithin } from '../../workspace/paths.ts'
import { type Driver, HOLD, type Room } from './driver.ts'
import { foldersAbove, hidden, type Region, shown, type View, type Wish } from './view.ts'

const TMP = '/tmp'
const RUN = '/run'
/** The mounts travel in a file, so that `ps` stays readable and `pkill -f` does not match a path in them. */
const WITH_FILE = ['/bin/sh', '-c', 'exec "$@" 3<"$0"']

export function bubblewrap(bwrap: string, nsenter: string): Driver {
  const namespaces = ['--unshare-user', '--unshare-pid', '--unshare-ipc', '--unshare-net', '--as-pid-1']
  return {
    platform: 'linux',
    holder: [bwrap, ...namespaces, '--dev-bind', '/', '/', '--proc', '/proc', '--info-fd', '3', ...HOLD],

    async tmpFor(folder) {
      await Promise.all([mkdir(join(folder, 'tmp')), writeFile(join(folder, 'empty'), '', { mode: 0o400 })])
      return { outside: join(folder, 'tmp'), inside: TMP }
    },

    wishes: async () => [hidden(TMP), hidden(RUN), shown('/etc/resolv.conf'), ...(await sockets())],

    async wrap({ view, network, env }, room, cwd, file) {
      const options = [...mountsOf(view, room, await linksInRun(env.PATH ?? '')), '--chdir', cwd]
      await writeFile(file, options.map((option) => `${option}\0`).join(''))
      const joined = ['--user', '--mount', '--pid', '--ipc', ...(network ? [] : ['--net'])]
      const enter = [nsenter, '--target', `${room.pid}`, ...joined, '--preserve-credentials']
      return [...WITH_FILE, file, ...enter, bwrap, '--unshare-user', '--cap-drop', 'ALL', '--args', '3']
    },
  }
}

/** A socket takes connections on a read-only disk too. Those where commands may write are theirs to use. */
async function sockets(): Promise<Wish[]> {
  const table = await readFile('/proc/net/unix', 'utf8').catch(() => '')
  const paths = new Set([...table.matchAll(/^(?:\S+ +){7}(\/.*)$/gm)].flatMap(([, path]) => path ?? []))
  return [...paths].map((path) => ({ path, sight: 'hidden', over: ['read'] }))
}

/** NixOS and fnm put links in /run on PATH. */
async function linksInRun(path: string): Promise<string[]> {
  const folders = new Set(path.split(':').filter((folder) => folder.startsWith(`${RUN}/`)))
  const links = [...folders].map(async (folder) => {
    const target = await realpath(folder).catch(() => folder)
    return target === folder ? [] : ['--symlink', target, folder]
  })
  return (await Promise.all(links)).flat()
}

function mountsOf(view: View, room: Room, links: string[]): string[] {
  // A mount needs something to stand on, and bwrap would create it in the project.
  const present = view.filter(({ type }) => type !== 'missing')
  const regions = [...present, ...footings(present)].sort((a, b) => a.path.length - b.path.length)
  const emptied = regions.filter(({ path, sight, type }) => {
    const isLast = regions.findLast((other) => other.path === path)?.sight === sight
    return sight === 'hidden' && type === 'folder' && path !== TMP && isLast
  })
  const [root, inner] = [
    regions.filter(({ path }) => path === '/'),
    regions.filter(({ path }) => path !== '/'),
  ]
  return [
    ...[root.at(-1)?.sight === 'write' ? '--bind' : '--ro-bind', '/', '/'],
    ...['--dev', '/dev', '--proc', '/proc'],
    ...inner.flatMap((region) => mountOf(region, room)),
    ...links,
    ...emptied.flatMap(({ path }) => ['--remount-ro', path]),
  ]
}

function mountOf({ path, sight, type }: Region, { folder, tmp }: Room): string[] {
  if (sight !== 'hidden') return [sight === 'write' ? '--bind' : '--ro-bind', path, path]
  if (path === TMP) return ['--bind', tmp, TMP]
  return type === 'folder' ? ['--tmpfs', path] : ['--ro-bind', join(folder, 'empty'), path]
}

/** A mount point cannot be renamed. These keep a command from moving the ground under a mount. */
function footings(view: View): Region[] {
  const ownTmp = view.findLast(({ path }) => path === TMP)?.sight === 'hidden'
  const added = new Map<string, Region['sight']>()
  for (const region of view) {
    // A move across mounts is a copy, so the folders above a secret file stay as they are.
    const isSecretFile = region.sight === 'hidden' && region.type === 'file'
    if (!isSecretFile) for (const folder of foldersAbove(view, region)) added.set(folder, 'write')
    if (ownTmp && isWithin(TMP, region.path)) added.set(region.path.split('/', 3).join('/'), 'hidden')
  }
  return [...added]
    .filter(([path]) => !view.some((region) => region.path === path))
    .map(([path, sight]) => ({ path, sight, type: 'folder' }))
}
