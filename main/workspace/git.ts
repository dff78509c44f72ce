/** The one way that Flotilla itself runs git. */

import { existsSync } from 'node:fs'
import { execa } from 'execa'
import { FlotillaError } from '../../shared/errors.ts'
import { bufferOf } from '../base/bytes.ts'
import { commandEnvironment, type Environment } from './commands/environment.ts'
import { trustedPath } from './commands/trusted-path.ts'
import { causeOf, hasCode } from './file-errors.ts'

export interface GitOptions {
  cwd: string
  /** The user's own folder, where `cwd` is a worktree. No program is taken from either. */
  checkout?: string
  /** Laid over the environment, such as `GIT_DIR` or `GIT_INDEX_FILE`. */
  env?: Environment
  /** Settings for this one run. */
  config?: Record<string, string>
  input?: string | Uint8Array
  /** The exit statuses that are no error. By default only 0. */
  ok?: number[]
  signal?: AbortSignal
}

export interface GitResult {
  status: number
  stdout: Buffer
  stderr: string
}

export class GitError extends FlotillaError {
  /** Null when git did not run to its end. */
  readonly status: number | null

  constructor(message: string, status: number | null) {
    super('input', message)
    this.status = status
  }
}

export class GitMissing extends GitError {
  constructor() {
    super('Git is not installed, or is not on the PATH.', null)
  }
}

const MAX_OUTPUT_BYTES = 2 ** 30
/** A process that never started has no output. */
const NOTHING = new Uint8Array()

/** No hook or helper program runs, and nothing is left running afterwards. */
const CONFIG = {
  'core.fsmonitor': 'false',
  'core.hooksPath': process.platform === 'win32' ? 'NUL' : '/dev/null',
  'core.quotePath': 'false',
  'core.longpaths': 'true',
  'color.ui': 'false',
  'gc.auto': '0',
  'maintenance.auto': 'false',
  'submodule.recurse': 'false',
}

const UNATTENDED = {
  GIT_TERMINAL_PROMPT: '0',
  GIT_EDITOR: 'true',
  // A command that only reads must not refresh the user's index.
  GIT_OPTIONAL_LOCKS: '0',
  // Callers tell some failures apart by their words.
  LANGUAGE: 'en',
}

/** These say where the user's own settings are. Any other could point git at another repository or index. */
const INHERITED = /^GIT_CONFIG_(GLOBAL|SYSTEM|NOSYSTEM)$/i

/** Standard output as text, less its last line end. */
export async function git(args: string[], options: GitOptions): Promise<string> {
  return (await runGit(args, options)).stdout.toString().replace(/\n$/, '')
}

/** The entries that a command prints with `-z`. */
export async function gitList(args: string[], options: GitOptions): Promise<string[]> {
  return (await runGit(args, options)).stdout.toString().split('\0').slice(0, -1)
}

/** Rejects with a `GitError`, or with the signal's reason. */
export async function runGit(
  args: string[],
  { cwd, checkout = cwd, env, config, input, ok = [0], signal }: GitOptions,
): Promise<GitResult> {
  const environment = await commandEnvironment()
  const PATH = await trustedPath(environment.PATH, [cwd, checkout])
  const inherited = Object.entries({ ...environment, PATH }).filter(
    ([name]) => !/^GIT_/i.test(name) || INHERITED.test(name),
  )
  signal?.throwIfAborted()
  const settings = Object.entries({ ...CONFIG, ...config }).flatMap(([key, value]) => [
    '-c',
    `${key}=${value}`,
  ])
  const result = await execa('git', ['--no-pager', ...settings, ...args], {
    cwd,
    // Windows would otherwise prefer a git.exe in the project.
    env: { ...Object.fromEntries(inherited), ...UNATTENDED, NoDefaultCurrentDirectoryInExePath: '1', ...env },
    extendEnv: false,
    input: input ?? '',
    encoding: 'buffer',
    stripFinalNewline: false,
    maxBuffer: MAX_OUTPUT_BYTES,
    reject: false,
    cancelSignal: signal,
  })
  signal?.throwIfAborted()
  const status = result.exitCode ?? null
  const stderr = bufferOf(result.stderr ?? NOTHING).toString()
  if (status !== null && ok.includes(status) && !result.isMaxBuffer)
    return { status, stdout: bufferOf(result.stdout ?? NOTHING), stderr }
  if (!existsSync(cwd)) throw new GitError(`The folder ${cwd} does not exist.`, null)
  // On macOS, /usr/bin/git is a stub until the developer tools are installed.
  if (hasCode(result, 'ENOENT') || /^(xcrun|xcode-select): |'git' is not recognized/m.test(stderr))
    throw new GitMissing()
  const cause = result.isMaxBuffer ? 'its output is too large' : complaint(stderr)
  const otherwise = status === null ? (result.signal ?? causeOf(result)) : `exit status ${status}`
  throw new GitError(`git ${args.find((arg) => !arg.startsWith('-'))} failed: ${cause || otherwise}`, status)
}

/** Git's errors in one line, without its warnings and hints. */
function complaint(stderr: string): string {
  const lines = stderr.split('\n').map((line) => line.trim())
  const errors = lines.flatMap((line) => /^(?:fatal|error): (.+)/.exec(line)?.[1] ?? [])
  return (errors.length > 0 ? errors : lines.filter(Boolean)).slice(0, 3).join('; ')
}
