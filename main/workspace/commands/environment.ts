import { dirname, posix, win32 } from 'node:path'
import { fileURLToPath } from 'node:url'
import { hasTerminal, loginEnvironment } from './login-shell.ts'

export type Environment = Record<string, string | undefined>

export interface Sources {
  /** This process's own. */
  caller: Environment
  login: Environment
  /** Paths inside Flotilla's own installation. */
  ownPaths: string[]
  windows: boolean
}

/** What npm, Electron, shell-env and Flotilla set for themselves. */
const OURS =
  /^(npm_.*|INIT_CWD|NODE|COLOR|ELECTRON_.*|NODE_ENV_ELECTRON_VITE|CHROME_DESKTOP|ORIGINAL_XDG_CURRENT_DESKTOP|FLOTILLA_API_(KEY|TOKEN)|DISABLE_AUTO_UPDATE|ZSH_TMUX_AUTOSTART(ED)?|PWD|OLDPWD|SHLVL|_)$/

/** Nobody is there to page, edit or type a password, and output should arrive as it is printed. */
const UNATTENDED = {
  TERM: 'dumb',
  NO_COLOR: '1',
  PAGER: 'cat',
  GIT_PAGER: 'cat',
  MANPAGER: 'cat',
  GIT_EDITOR: 'true',
  GIT_TERMINAL_PROMPT: '0',
  PYTHONUNBUFFERED: '1',
}

/** All that a dock or a desktop launcher puts on PATH. */
const SYSTEM_FOLDER = /^(\/usr(\/local)?)?\/(s?bin|games)\/?$|^\/snap\/bin$/

let login: Promise<Environment> | undefined

/** The environment of an agent's commands. */
export async function commandEnvironment(): Promise<Environment> {
  return mergeEnvironments({ ...ownSources(), login: await missedLoginEnvironment() })
}

/** What the user's login shell sets, if this process has missed it. The shell is asked only once. */
export function missedLoginEnvironment(): Promise<Environment> {
  const sources = ownSources()
  // A terminal has already run the shell's start-up files, and a second interactive shell would fight for it.
  const needless =
    sources.windows || (chosenEntries(pathOf(sources.caller, sources)).length > 0 && hasTerminal())
  login ??= needless ? Promise.resolve({}) : loginEnvironment()
  return login
}

function ownSources(): Sources {
  const caller = process.env
  const ownPaths = [dirname(fileURLToPath(import.meta.url)), process.execPath]
  if (caller.npm_config_local_prefix) ownPaths.push(caller.npm_config_local_prefix)
  return { caller, login: {}, ownPaths, windows: process.platform === 'win32' }
}

export function mergeEnvironments(sources: Sources): Environment {
  const { caller, login, windows } = sources
  const callerPath = pathOf(caller, sources)
  const chosen = chosenEntries(callerPath)
  // shell-env reads a line at a time, so it cuts a value of several lines and invents names from the rest.
  const sound = Object.entries(login).filter(([name]) => /^\w+$/.test(name) && !caller[name]?.includes('\n'))
  const ofLogin = Object.fromEntries(sound)
  const merged = chosen.length > 0 ? { ...ofLogin, ...caller } : { ...caller, ...ofLogin }
  if (caller.NODE_ENV_ELECTRON_VITE) merged.NODE_ENV = undefined
  const kept = Object.entries(merged).filter(
    ([name, value]) => value !== undefined && !OURS.test(name) && !isPath(name, windows),
  )
  const entries = new Set([...chosen, ...pathOf(login, sources), ...callerPath])
  const PATH = [...entries].join(windows ? ';' : ':') || '/usr/local/bin:/usr/bin:/bin'
  return { ...Object.fromEntries(kept), ...UNATTENDED, PATH }
}

/** PATH up to its last folder that somebody chose, such as an active venv's. */
function chosenEntries(entries: string[]): string[] {
  return entries.slice(0, entries.findLastIndex((entry) => !SYSTEM_FOLDER.test(entry)) + 1)
}

function isPath(name: string, windows: boolean): boolean {
  return (windows ? name.toUpperCase() : name) === 'PATH'
}

/** Less the folders that npm adds for Flotilla's package and each folder above it. */
function pathOf(environment: Environment, { ownPaths, windows }: Sources): string[] {
  const { delimiter, relative, isAbsolute } = windows ? win32 : posix
  const isOurs = (entry: string): boolean => {
    const root = /^(.*[\\/])node_modules[\\/](\.bin|node[\\/]bin)[\\/]?$/.exec(entry)?.[1]
    if (root === undefined || !isAbsolute(root)) return entry.endsWith('node-gyp-bin')
    return ownPaths.map((own) => relative(root, own)).some((way) => !way.startsWith('..') && !isAbsolute(way))
  }
  const value = Object.entries(environment).find(([name]) => isPath(name, windows))?.[1] ?? ''
  return value.split(delimiter).filter((entry) => entry !== '' && !isOurs(entry))
}
