/** Runs work on untrusted bytes in supervised child processes, so that a crash, a hang or a bomb costs one routine. */

import { type ChildProcess, fork } from 'node:child_process'
import { Socket } from 'node:net'
import { join } from 'node:path'
import { FlotillaError, fromErrorData } from '../../shared/errors.ts'
import { formatNumber } from '../../shared/wording.ts'
import { OVER_MEMORY, type Request, type Response, type RoutineProgress } from './protocol.ts'
import type { RoutineInput, RoutineName, RoutineOutput } from './routines.ts'

export interface IsolateOptions {
  /** Starts the sentence that reports a crash or a limit, such as "Reading report.pdf". */
  doing: string
  signal?: AbortSignal
  onProgress?(progress: RoutineProgress): void
  /** Counted from the routine's start, and anew from each report of progress. By default a minute. */
  timeoutMs?: number
  /** The most that the process may hold. By default 1,500 MB. */
  memoryMb?: number
}

const MAX_PROCESSES = 3
const IDLE_MS = 15_000
/** A process that still holds more after a routine is not kept for the next. */
const KEEP_BELOW_BYTES = 400e6

const idle = new Map<ChildProcess, NodeJS.Timeout>()
const waiting = new Set<() => void>()
let running = 0

/** Rejects with the routine's own error, with one that names a crash or a limit, or with the signal's reason. */
export async function runIsolated<Name extends RoutineName>(
  routine: Name,
  input: RoutineInput<Name>,
  options: IsolateOptions,
): Promise<RoutineOutput<Name>> {
  await takePlace(options.signal)
  try {
    options.signal?.throwIfAborted()
    const request = { routine, input, maxBytes: (options.memoryMb ?? 1_500) * 1e6 }
    return (await supervise(takeProcess(), request, options)) as RoutineOutput<Name>
  } finally {
    const [next] = waiting
    if (next) next()
    else running -= 1
  }
}

async function takePlace(signal?: AbortSignal): Promise<void> {
  signal?.throwIfAborted()
  if (running < MAX_PROCESSES) {
    running += 1
    return
  }
  const { promise, resolve, reject } = Promise.withResolvers<void>()
  function leave(): void {
    waiting.delete(start)
    reject(signal?.reason)
  }
  function start(): void {
    waiting.delete(start)
    signal?.removeEventListener('abort', leave)
    resolve()
  }
  waiting.add(start)
  signal?.addEventListener('abort', leave, { once: true })
  await promise
}

function takeProcess(): ChildProcess {
  const [kept] = idle.keys()
  if (kept) {
    wake(kept)
    kept.ref()
    kept.channel?.ref()
    return kept
  }
  // Threads and native modules need real files, not those of the package's archive.
  const script = import.meta.filename.endsWith('.ts')
    ? join(import.meta.dirname, 'child.ts')
    : join(import.meta.dirname.replace(/\.asar(?=[\\/]out[\\/]main$)/, '.asar.unpacked'), 'isolate.js')
  // Not in the types of fork, which passes it on to spawn.
  const hidden = { windowsHide: true }
  const child = fork(script, [], {
    ...hidden,
    execArgv: [],
    env: { MALLOC_ARENA_MAX: '2', ...process.env, ELECTRON_RUN_AS_NODE: '1' },
    serialization: 'advanced',
    stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
  })
  if (child.stderr instanceof Socket) child.stderr.resume().unref()
  return child.on('error', () => wake(child)).on('exit', () => wake(child))
}

function wake(child: ChildProcess): void {
  clearTimeout(idle.get(child))
  idle.delete(child)
}

/** An idle process holds up nobody's exit, and ends itself when its owner has gone. */
function rest(child: ChildProcess): void {
  child.unref()
  child.channel?.unref()
  const timer = setTimeout(() => {
    wake(child)
    child.kill('SIGKILL')
  }, IDLE_MS)
  idle.set(child, timer.unref())
}

async function supervise(
  child: ChildProcess,
  request: Request,
  { doing, signal, onProgress, timeoutMs = 60_000 }: IsolateOptions,
): Promise<unknown> {
  const { promise, resolve, reject } = Promise.withResolvers<unknown>()
  const fail = (why: string): void => reject(new FlotillaError('input', `${doing} ${why}.`))
  const timer = setTimeout(() => fail(`took over ${timeoutMs / 1000} s, and was stopped`), timeoutMs)
  let errors = ''
  let keep = false
  const onAbort = (): void => reject(signal?.reason)
  const onError = (error: Error): void => fail(`could not start: ${error.message}`)
  function onText(text: Buffer): void {
    errors = (errors + text).slice(-4_000)
  }
  function onClose(code: number | null, killedBy: string | null): void {
    if (errors.includes(OVER_MEMORY) || errors.includes('heap out of memory'))
      fail(`needed over ${formatNumber(request.maxBytes / 1e6)} MB of memory, and was stopped`)
    else fail(`crashed (${killedBy ?? `exit status ${code}`})`)
  }
  function onMessage(response: Response): void {
    if (response.type === 'progress') {
      timer.refresh()
      onProgress?.(response.progress)
    } else if (response.type === 'done') {
      keep = response.rss < KEEP_BELOW_BYTES
      resolve(response.value)
    } else reject(fromErrorData(response.error))
  }
  child.on('message', onMessage).on('close', onClose).on('error', onError).stderr?.on('data', onText)
  signal?.addEventListener('abort', onAbort)
  try {
    // A send to a process that has just died needs no report: its end fails the routine.
    child.send(request, () => undefined)
    return await promise
  } finally {
    clearTimeout(timer)
    signal?.removeEventListener('abort', onAbort)
    child.off('message', onMessage).off('close', onClose).off('error', onError).stderr?.off('data', onText)
    if (keep) rest(child)
    else child.kill('SIGKILL')
  }
}
