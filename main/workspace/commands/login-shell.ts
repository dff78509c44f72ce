import type { ChildProcess } from 'node:child_process'
import { subscribe, unsubscribe } from 'node:diagnostics_channel'
import { closeSync, openSync } from 'node:fs'
import { userInfo } from 'node:os'
import { shellEnv } from 'shell-env'

const TIMEOUT_MS = 8000
const DRAIN_MS = 250

export function hasTerminal(): boolean {
  try {
    closeSync(openSync('/dev/tty', 'r'))
    return true
  } catch {
    return false
  }
}

/** What the user's login shell sets, or nothing if no shell says in time. */
export async function loginEnvironment(timeoutMs = TIMEOUT_MS): Promise<Record<string, string>> {
  const deadline = AbortSignal.timeout(timeoutMs)
  for (const shell of new Set([process.env.SHELL || accountShell(), '/bin/bash'])) {
    if (!shell || deadline.aborted) continue
    const environment = await askShell(shell, deadline).catch(() => null)
    if (environment) return environment
  }
  return {}
}

function accountShell(): string | null {
  try {
    return userInfo().shell
  } catch {
    return null
  }
}

/** shell-env has no timeout and hides its process, which a start-up file can hold open for ever. */
async function askShell(shell: string, deadline: AbortSignal): Promise<Record<string, string>> {
  const spawned: ChildProcess[] = []
  const note = (message: unknown): void => void spawned.push((message as { process: ChildProcess }).process)
  subscribe('child_process', note)
  const answer = shellEnv(shell)
  unsubscribe('child_process', note)

  const [child] = spawned
  const outputs = [child?.stdout, child?.stderr]
  const late = Promise.withResolvers<never>()
  const giveUp = (): void => late.reject(deadline.reason)
  deadline.addEventListener('abort', giveUp)
  // A start-up file may prompt, or start a program that keeps the shell's output open.
  child?.stdin?.end()
  child?.once('exit', () => {
    const endOutputs = (): void => {
      for (const output of outputs) if (output?.readable) output.push(null)
    }
    setTimeout(() => setImmediate(endOutputs), DRAIN_MS).unref()
  })
  try {
    return await Promise.race([answer, late.promise])
  } finally {
    deadline.removeEventListener('abort', giveUp)
    child?.kill('SIGKILL')
    for (const output of outputs) output?.destroy()
  }
}
