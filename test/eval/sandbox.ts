import { existsSync, readdirSync, realpathSync } from 'node:fs'

/** The same for every task, so that an opening which names it stays cached. */
const PROJECT = '/project'
export const HOME = '/home/agent'

/** Paths in the sandbox, and what they are outside it. */
type Mounts = Record<string, string>

export interface Walls {
  readable?: Mounts
  writable?: Mounts
  env?: Record<string, string>
  network?: boolean
}

export const SYSTEM_PYTHON = '/usr/bin/python3'
const SYSTEM = ['/usr', '/bin', '/sbin', '/lib', '/lib64', '/sys']
const ETC = ['alternatives', 'ld.so.cache', 'passwd', 'group', 'hosts', 'resolv.conf', 'ssl', 'vulkan']

const gpus = (): string[] =>
  readdirSync('/dev')
    .filter((name) => /^(dri|kfd|nvidia.*)$/.test(name))
    .map((name) => `/dev/${name}`)

/** The command that runs `command` with the system's programs, the project, and nothing of the user's. */
export function sandboxed(project: string, walls: Walls, command: string[]): [string, ...string[]] {
  const system = [...SYSTEM, ...ETC.map((name) => `/etc/${name}`)].filter((path) => existsSync(path))
  const env = {
    HOME,
    PATH: '/opt/bin:/usr/local/bin:/usr/bin:/bin',
    LANG: 'C.UTF-8',
    SHELL: '/bin/bash',
    // A file that is edited within a second of a run, and keeps its size, would run stale.
    PYTHONDONTWRITEBYTECODE: '1',
    ...walls.env,
  }
  const mounts = (flag: string, each: Mounts): string[] =>
    Object.entries(each).flatMap(([inside, outside]) => [flag, realpathSync(outside), inside])
  return [
    'bwrap',
    ...['--unshare-all', '--die-with-parent', '--new-session', '--clearenv', '--cap-drop', 'ALL'],
    ...(walls.network ? ['--share-net'] : []),
    ...system.flatMap((path) => ['--ro-bind', path, path]),
    ...['--proc', '/proc', '--dev', '/dev', '--tmpfs', '/tmp', '--tmpfs', HOME],
    ...gpus().flatMap((path) => ['--dev-bind', path, path]),
    ...mounts('--ro-bind', { '/opt/bin/node': process.execPath, ...walls.readable }),
    ...['--symlink', SYSTEM_PYTHON, '/opt/bin/python'],
    ...mounts('--bind', { [PROJECT]: project, ...walls.writable }),
    ...Object.entries(env).flatMap(([name, value]) => ['--setenv', name, value]),
    ...['--chdir', PROJECT, '--', ...command],
  ]
}
