import { spawn } from 'node:child_process'
import { randomBytes } from 'node:crypto'
import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { setTimeout as delay } from 'node:timers/promises'
import { ENTRY, LEADER, WATCHER } from './posix-scripts.ts'
import { type Launch, type ProcessTree, SETTLE_MS, WATCHER_PATIENCE_MS } from './process-tree.ts'

const POLL_MS = 1000
const DELIMITER = '\x01'

export async function startPosixTree(launch: Launch): Promise<ProcessTree> {
  const { command, cwd, env, wrapper = [], onOutput } = launch
  const mark = `FLOTILLA_TREE_${randomBytes(6).toString('hex')}`
  const leader = spawn('/bin/sh', ['-c', 'eval "$FLOTILLA_LEADER"', 'sh', ...wrapper], {
    cwd,
    detached: true,
    env: {
      ...env,
      FLOTILLA_LEADER: LEADER,
      FLOTILLA_ENTRY: ENTRY,
      FLOTILLA_WATCHER: WATCHER,
      FLOTILLA_COMMAND: command,
      FLOTILLA_SHELL: findShell(env.PATH ?? ''),
      FLOTILLA_MARK: mark,
    },
  })
  await once(leader, 'spawn')
  // The watcher can end between any two questions.
  leader.stdin.on('error', () => {})

  const status = Promise.withResolvers<number | null>()
  const reader = statusReader(mark, onOutput, status.resolve)
  leader.stdout.setEncoding('utf8').on('data', reader.add)
  const outputClosed = new Promise<void>((resolve) => leader.stdout.once('close', resolve)).then(() => {
    reader.end()
    status.resolve(null)
  })
  const ended = new Promise<void>((resolve) => leader.once('close', resolve)).then(() => outputClosed)

  const answers = createInterface({ input: leader.stderr })[Symbol.asyncIterator]()
  async function anyLeft(): Promise<boolean> {
    if (!leader.stdin.writable) return false
    leader.stdin.write('\n')
    const { done, value } = await answers.next()
    return !done && value.trim() !== ''
  }

  function stop(): Promise<void> {
    leader.stdin.end()
    const timer = setTimeout(killGroup, WATCHER_PATIENCE_MS)
    return ended.finally(() => clearTimeout(timer))
  }

  /** For when the command has killed or suspended its watcher. */
  function killGroup(): void {
    try {
      if (leader.pid) process.kill(-leader.pid, 'SIGKILL')
    } catch {
      // The group is already empty.
    }
    leader.stdout.destroy()
    leader.stderr.destroy()
  }

  async function endWhenEmpty(lingering: boolean): Promise<void> {
    if (lingering) {
      // Something runs for as long as it holds the output open. Only after that is it worth asking.
      await outputClosed
      while (await anyLeft()) await delay(POLL_MS, undefined, { ref: false })
    }
    await stop()
  }

  const exited = status.promise.then(async (code) => {
    await Promise.race([outputClosed, delay(SETTLE_MS, undefined, { ref: false })])
    const lingering = await anyLeft()
    void endWhenEmpty(lingering)
    return { code, lingering }
  })
  return { exited, ended, stop }
}

/** Models write bash, whatever the user's own shell is. */
function findShell(path: string): string {
  const folders = [...path.split(':').filter((folder) => folder.startsWith('/')), '/bin']
  return folders.map((folder) => join(folder, 'bash')).find((file) => existsSync(file)) ?? '/bin/sh'
}

/** Takes the leader's status record out of the output, however the chunks fall. */
export function statusReader(
  mark: string,
  onOutput: (text: string) => void,
  onStatus: (code: number) => void,
): { add(chunk: string): void; end(): void } {
  const opening = `${DELIMITER}${mark}:`
  const record = new RegExp(`${opening}(\\d+)${DELIMITER}`)
  let held = ''
  return {
    add(chunk) {
      const whole = held + chunk
      const code = record.exec(whole)?.[1]
      const text = whole.replace(record, '')
      const start = text.lastIndexOf(DELIMITER)
      const rest = start === -1 ? '' : text.slice(start)
      held =
        opening.startsWith(rest.slice(0, opening.length)) && rest.length <= opening.length + 3 ? rest : ''
      onOutput(text.slice(0, text.length - held.length))
      if (code) onStatus(Number(code))
    },
    end: () => onOutput(held),
  }
}
