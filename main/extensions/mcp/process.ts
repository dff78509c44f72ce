/** A stdio server's process. Nothing that it starts outlives it, or this process. */
import { type ChildProcess, spawn } from 'node:child_process'
import { randomBytes } from 'node:crypto'
import { setTimeout as delay } from 'node:timers/promises'
import { execa } from 'execa'
import { WATCHER } from '../../workspace/commands/posix-scripts.ts'
import { WATCHER_PATIENCE_MS } from '../../workspace/commands/process-tree.ts'
import { watchWindowsTree } from '../../workspace/commands/windows-tree.ts'
import type { Launch } from './launch.ts'

export interface ServerProcess {
  child: ChildProcess
  /** Settles once nothing is left, with how the server itself ended. */
  ended: Promise<number | Error | null>
  stop(): void
}

/** How long a server has to end by itself once its input has closed. */
const GRACE_MS = 500

/** The watcher's pipe is descriptor 3. It spares the leader's own children, so the server is a grandchild. */
const LEADER = `
PATH="/usr/bin:/bin:$PATH" FLOTILLA_SESSION=$$ /bin/sh -c 'eval "$FLOTILLA_WATCHER"' <&3 >/dev/null 2>&1 &
exec 3<&-
mark=$FLOTILLA_MARK
unset FLOTILLA_LEADER FLOTILLA_WATCHER FLOTILLA_MARK
(export "$mark=1"; (exec "$@"); exit $?)
exit $?
`

export function startProcess(launch: Launch): ServerProcess {
  const { child, endTree } = process.platform === 'win32' ? onWindows(launch) : onPosix(launch)
  child.stdin?.on('error', () => {})
  const closed = new Promise((resolve) => child.once('close', resolve))
  const exited = new Promise<number | Error | null>((resolve) =>
    child.once('exit', resolve).on('error', resolve),
  )
  const stopping = Promise.withResolvers<void>()
  const patience = (ms: number): Promise<void> => delay(ms, undefined, { ref: false })
  async function end(): Promise<number | Error | null> {
    await Promise.race([exited, stopping.promise.then(() => patience(GRACE_MS))])
    endTree()
    await Promise.race([closed, patience(WATCHER_PATIENCE_MS)])
    child.kill('SIGKILL')
    for (const stream of child.stdio) stream?.destroy()
    return exited
  }
  return {
    child,
    ended: end(),
    stop() {
      child.stdin?.end()
      stopping.resolve()
    },
  }
}

function onPosix({ target, args, cwd, env }: Launch): { child: ChildProcess; endTree(): void } {
  const child = spawn('/bin/sh', ['-c', 'eval "$FLOTILLA_LEADER"', 'sh', target, ...args], {
    cwd,
    detached: true,
    stdio: ['pipe', 'pipe', 'pipe', 'pipe'],
    env: {
      ...env,
      FLOTILLA_LEADER: LEADER,
      FLOTILLA_WATCHER: WATCHER,
      FLOTILLA_MARK: `FLOTILLA_TREE_${randomBytes(6).toString('hex')}`,
    },
  })
  const pipe = child.stdio[3]?.on('error', () => {})
  return { child, endTree: () => pipe && 'end' in pipe && pipe.end() }
}

/** execa finds `npx.cmd`, and quotes its arguments for `cmd`. */
function onWindows({ target, args, cwd, env }: Launch): { child: ChildProcess; endTree(): void } {
  const startedAt = Date.now()
  const child = execa(target, args, { cwd, env, extendEnv: false, buffer: false, reject: false })
  const watcher = watchWindowsTree(child.pid ?? -1, startedAt)
  function endTree(): void {
    if (child.exitCode === null)
      void execa('taskkill', ['/T', '/F', '/PID', `${child.pid}`], { reject: false })
    watcher.stdin?.end()
  }
  return { child: child as ChildProcess, endTree }
}
