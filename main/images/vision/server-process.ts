/** One run of llama-server: on loopback, under a key of its own, and never outliving this process. */
import { spawn } from 'node:child_process'
import { randomBytes } from 'node:crypto'
import { dirname } from 'node:path'

export interface ServerOptions {
  program: string
  model: string
  projector: string
  threads: number
  gpu: boolean
  flashAttention: 'auto' | 'on' | 'off'
}

export interface ServerProcess {
  key: string
  /** The base URL, once it listens. It rejects if the server ends first. */
  url: Promise<string>
  /** Says how it ended. */
  ended: Promise<string>
  kill(): void
}

/** Holds the tiles of a large image, a question and the answer. */
export const SERVER_WINDOW = 4096
const LOG_CHARS = 4000

/**
 * The server takes the shell's place, and a watcher ends its group when the owner's pipe closes, as it
 * does on a kill too. Windows needs none: there a child that is not detached ends with its parent.
 */
const WATCHED = `exec 3<&0 </dev/null
(read -r _ <&3; kill -s KILL 0) >/dev/null 2>&1 &
exec "$@" 3<&-`

export function startServer(options: ServerOptions): ServerProcess {
  const { program, model, projector, threads, gpu, flashAttention } = options
  const key = randomBytes(32).toString('hex')
  const args = [
    ...['--model', model, '--mmproj', projector],
    // The server picks the port and says which, so no other program can take it in between.
    ...['--host', '127.0.0.1', '--port', '0'],
    ...['--ctx-size', String(SERVER_WINDOW), '--parallel', '1', '--threads', String(threads)],
    ...['--no-webui', '--no-slots', '--no-warmup', '--flash-attn', flashAttention],
    ...(gpu ? [] : ['--gpu-layers', '0', '--no-mmproj-offload']),
  ]
  const windows = process.platform === 'win32'
  const child = spawn(
    windows ? program : '/bin/sh',
    windows ? args : ['-c', WATCHED, 'sh', program, ...args],
    {
      // It looks for its libraries in its working folder too, which therefore must not be a project.
      cwd: dirname(program),
      env: environment(key, threads),
      detached: !windows,
      windowsHide: true,
    },
  )
  let log = ''
  const url = Promise.withResolvers<string>()
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding('utf8').on('data', (text: string) => {
      const origin = /listening on (http:\/\/127\.0\.0\.1:[1-9]\d*)\s/.exec(log + text)?.[1]
      if (origin) url.resolve(`${origin}/v1`)
      log = (log + text).slice(-LOG_CHARS)
    })
  }
  const ended = new Promise<string>((resolve) => {
    child.on('error', (error) => resolve(error.message))
    child.on('exit', () => child.stdin.destroy())
    child.on('close', (code, signal) => {
      const cause = log.split('\n').findLast((line) => /error|failed|invalid/i.test(line))
      const how = signal ? `signal ${signal}` : `exit status ${code}`
      resolve(cause && !signal ? `${how}: ${cause.trim().slice(0, 200)}` : how)
    })
  })
  void ended.then((how) => url.reject(new Error(how)))
  url.promise.catch(() => undefined)
  return { key, url: url.promise, ended, kill: () => void child.kill('SIGKILL') }
}

/** The user's own `LLAMA_ARG_*` could turn on tools or logs of prompts, and Flotilla's keys are none of its business. */
function environment(key: string, threads: number): NodeJS.ProcessEnv {
  const kept = Object.entries(process.env).filter(([name]) => !/^(LLAMA|FLOTILLA|HF)_/i.test(name))
  return {
    // OpenMP's threads otherwise spin while they wait, and starve each other on a busy machine.
    OMP_WAIT_POLICY: 'passive',
    KMP_BLOCKTIME: '0',
    MKL_NUM_THREADS: String(threads),
    ...Object.fromEntries(kept),
    // A command line is there for every user to read.
    LLAMA_API_KEY: key,
    // No image is asked about twice, so saved prompts would only take memory.
    LLAMA_ARG_CACHE_RAM: '0',
  }
}
