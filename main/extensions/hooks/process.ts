/** One run of a hook's command. Like an agent's command, nothing that it starts outlives it or the app. */
import { createReadStream, existsSync, rmSync } from 'node:fs'
import { mkdir, mkdtemp, rm, stat, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { unlessAborted, within } from '../../base/waiting.ts'
import { commandEnvironment, type Environment } from '../../workspace/commands/environment.ts'
import { startPosixTree } from '../../workspace/commands/posix-tree.ts'
import { findGitBash, startWindowsTree } from '../../workspace/commands/windows-tree.ts'
import { unconfinedEnvironment } from '../unconfined.ts'

interface HookLaunch {
  command: string
  cwd: string
  /** Where the session's agent can write. */
  projects: string[]
  env: Environment
  input: string
  timeoutSecs: number
  dataDir: string
  signal: AbortSignal
}

const MAX_OUTPUT_CHARS = 100_000
const ERROR_BYTES = 500

/** Resolves with its standard output. Rejects with what went wrong, in words that follow "It". */
export async function runHookCommand(launch: HookLaunch): Promise<string> {
  const { command, cwd, input, timeoutSecs, signal } = launch
  const login = await unlessAborted(commandEnvironment(), signal)
  const inherited = await unconfinedEnvironment(login, launch.projects)
  if (!existsSync(cwd)) throw new Error(`could not start, since ${cwd} does not exist.`)
  const runs = runsFolder(launch.dataDir)
  await mkdir(runs, { recursive: true, mode: 0o700 })
  // A process tree has no standard input and one output, so files stand in for the other two streams.
  const folder = await mkdtemp(join(runs, 'run-'))
  try {
    const [inFile, errorFile] = [join(folder, 'in'), join(folder, 'error')]
    await writeFile(inFile, input)
    signal.throwIfAborted()
    const windows = process.platform === 'win32'
    const flood = new AbortController()
    let output = ''
    const tree = await (windows ? startWindowsTree : startPosixTree)({
      command:
        windows && findGitBash(inherited) === null
          ? `$OutputEncoding = [Text.UTF8Encoding]::new($false); Get-Content -Raw -Encoding UTF8 -LiteralPath $env:FLOTILLA_HOOK_IN | ${command} 2>$env:FLOTILLA_HOOK_ERROR`
          : `exec <"$FLOTILLA_HOOK_IN" 2>>"$FLOTILLA_HOOK_ERROR"; ${command}`,
      cwd,
      env: {
        ...inherited,
        ...launch.env,
        FLOTILLA_HOOK_IN: inFile,
        FLOTILLA_HOOK_ERROR: errorFile,
      },
      onOutput(more) {
        if (output.length + more.length <= MAX_OUTPUT_CHARS) output += more
        else flood.abort(new Error('printed more than 100,000 characters.'))
      },
    })
    const exit = await unlessAborted(
      within(tree.exited, timeoutSecs * 1000),
      AbortSignal.any([signal, flood.signal]),
    ).finally(() => tree.stop())
    if (exit === 'late') throw new Error(`took longer than ${timeoutSecs} s.`)
    if (exit.code === 0) return output
    const said = (await tailOf(errorFile)).trim() || output.slice(-ERROR_BYTES).trim()
    const ending = exit.code === null ? 'was killed' : `exited with ${exit.code}`
    throw new Error(said ? `${ending}: ${said}` : `${ending}.`)
  } finally {
    await rm(folder, { recursive: true, force: true }).catch(() => undefined)
  }
}

/** A killed app can leave an event there, with a session's words in it. */
export function sweepHookRuns(dataDir: string): void {
  try {
    rmSync(runsFolder(dataDir), { recursive: true, force: true })
  } catch {
    // Windows keeps a file that is still open. The next start removes it.
  }
}

function runsFolder(dataDir: string): string {
  return join(dataDir, 'hook-runs')
}

async function tailOf(file: string): Promise<string> {
  const size = (await stat(file).catch(() => null))?.size ?? 0
  return size === 0 ? '' : text(createReadStream(file, { start: Math.max(0, size - ERROR_BYTES) }))
}
