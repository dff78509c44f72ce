import { type ChildProcessByStdio, spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { win32 } from 'node:path'
import type { Writable } from 'node:stream'
import { setTimeout as delay } from 'node:timers/promises'
import { execa } from 'execa'
import type { Environment } from './environment.ts'
import { type Launch, type ProcessTree, SETTLE_MS, WATCHER_PATIENCE_MS } from './process-tree.ts'

const POWERSHELL_FLAGS = ['-NoProfile', '-NonInteractive']

/** Git's bash where it is installed, since models write bash. `bash` on PATH may be WSL's. */
export function findGitBash(env: Environment, exists: (path: string) => boolean = existsSync): string | null {
  const besideGit = (env.PATH ?? '')
    .split(';')
    .filter((folder) => exists(win32.join(folder, 'git.exe')))
    .map((folder) => win32.dirname(folder))
  const roots = [...besideGit, win32.join(env.ProgramFiles ?? 'C:\\Program Files', 'Git')]
  return roots.map((root) => win32.join(root, 'bin', 'bash.exe')).find((file) => exists(file)) ?? null
}

export async function startWindowsTree({ command, cwd, env, onOutput }: Launch): Promise<ProcessTree> {
  const bash = findGitBash(env)
  const startedAt = Date.now()
  // The command travels in the environment, out of reach of Windows' argument quoting.
  const args = bash
    ? ['-c', 'exec 2>&1; eval "$FLOTILLA_COMMAND"']
    : [...POWERSHELL_FLAGS, '-Command', POWERSHELL_COMMAND]
  const shell = spawn(bash ?? 'powershell.exe', args, {
    cwd,
    env: { ...env, FLOTILLA_COMMAND: command },
    stdio: ['ignore', 'pipe', 'pipe'],
    windowsHide: true,
  })
  await once(shell, 'spawn')
  for (const output of [shell.stdout, shell.stderr]) output.setEncoding('utf8').on('data', onOutput)

  const watcher = watchWindowsTree(shell.pid ?? -1, startedAt)
  const watcherGone = new Promise<void>((resolve) => watcher.once('close', resolve))
  const closed = new Promise<void>((resolve) => shell.once('close', resolve))
  const ended = closed.then(() => {
    watcher.stdin.end()
    return watcherGone
  })

  const exited = new Promise<number | null>((resolve) => shell.once('exit', resolve)).then(async (code) => ({
    code,
    lingering: await Promise.race([closed.then(() => false), delay(SETTLE_MS, true)]),
  }))

  async function stop(): Promise<void> {
    if (shell.exitCode === null)
      await execa('taskkill', ['/T', '/F', '/PID', `${shell.pid}`], { reject: false })
    watcher.stdin.end()
    await Promise.race([ended, delay(WATCHER_PATIENCE_MS, undefined, { ref: false })])
    shell.stdout.destroy()
    shell.stderr.destroy()
    return ended
  }
  return { exited, ended, stop }
}

/** Ends a process's descendants once the returned watcher's input closes. */
export function watchWindowsTree(pid: number, startedAt: number): ChildProcessByStdio<Writable, null, null> {
  // Node's own children die with it and theirs do not, so the watcher runs one step away, under cmd.
  const script = Buffer.from(watcherScript(pid, startedAt), 'utf16le').toString('base64')
  const watcher = spawn(
    'cmd.exe',
    ['/d', '/c', 'powershell', ...POWERSHELL_FLAGS, '-EncodedCommand', script],
    {
      stdio: ['pipe', 'ignore', 'ignore'],
      windowsHide: true,
    },
  )
  watcher.on('error', () => {}).stdin.on('error', () => {})
  return watcher
}

const POWERSHELL_COMMAND =
  '[Console]::OutputEncoding = [Text.UTF8Encoding]::new(); Invoke-Expression $env:FLOTILLA_COMMAND; exit $LASTEXITCODE'

/**
 * Ends the shell's descendants when the owner's pipe closes. An orphan keeps its parent's id, and ids
 * are reused: a process counts only if it is younger than the shell and older than the id's next holder.
 */
function watcherScript(pid: number, startedAt: number): string {
  return `
[void][Console]::In.ReadToEnd()
$all = Get-CimInstance Win32_Process
function Stop-Children($id, $from, $until) {
  foreach ($child in $all | Where-Object { $_.ParentProcessId -eq $id -and $_.CreationDate -ge $from -and $_.CreationDate -lt $until }) {
    Stop-Process -Id $child.ProcessId -Force -ErrorAction SilentlyContinue
    Stop-Children $child.ProcessId $child.CreationDate ([DateTime]::MaxValue)
  }
}
$holder = $all | Where-Object { $_.ProcessId -eq ${pid} }
$until = if ($holder) { $holder.CreationDate } else { [DateTime]::MaxValue }
Stop-Children ${pid} ([DateTimeOffset]::FromUnixTimeMilliseconds(${startedAt}).LocalDateTime) $until`
}
