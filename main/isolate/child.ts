/** The entry of an isolate: it runs one routine at a time, and ends with its owner. */

import { Worker } from 'node:worker_threads'
import { toErrorData } from '../../shared/errors.ts'
import { OVER_MEMORY, type Request, type Response, type RoutineContext } from './protocol.ts'
import { ROUTINES, type RoutineName } from './routines.ts'

/** A thread of its own, since a routine that is stuck in a loop hears no event. It looks only while a routine runs. */
const WATCHDOG = `
const { parentPort, workerData: { owner, complaint } } = process.getBuiltinModule('node:worker_threads')
const end = () => process.kill(process.pid, 'SIGKILL')
let timer
parentPort.on('message', (cap) => {
  clearInterval(timer)
  if (cap === null) return
  timer = setInterval(() => {
    try { process.kill(owner, 0) } catch { end() }
    if (process.ppid !== owner) end()
    if (process.memoryUsage.rss() <= cap) return
    try { process.getBuiltinModule('node:fs').writeSync(2, complaint) } finally { end() }
  }, 50)
})`

const watchdog = new Worker(WATCHDOG, {
  eval: true,
  workerData: { owner: process.ppid, complaint: OVER_MEMORY },
})

function respond(response: Response): void {
  process.send?.(response, () => undefined)
}

async function run({ routine, input, maxBytes }: Request): Promise<void> {
  watchdog.postMessage(maxBytes)
  let response: Response
  try {
    const work = (await ROUTINES[routine as RoutineName]()) as (
      input: unknown,
      context: RoutineContext,
    ) => unknown
    const value = await work(input, { progress: (progress) => respond({ type: 'progress', progress }) })
    response = { type: 'done', value, rss: process.memoryUsage.rss() }
  } catch (error) {
    response = { type: 'failed', error: toErrorData(error) }
  }
  watchdog.postMessage(null)
  respond(response)
}

process.on('message', (request: Request) => void run(request))
process.on('disconnect', () => process.kill(process.pid, 'SIGKILL'))
// Ctrl+C reaches the terminal's whole group, and what it stops is the owner's decision.
process.on('SIGINT', () => undefined)
