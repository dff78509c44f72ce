import { setTimeout as sleep } from 'node:timers/promises'
import { toErrorData } from '../../../shared/errors.ts'
import { Gate } from '../gate.ts'
import { runAside } from './aside.ts'
import { encodePrompt, sizeOf } from './encode-prompt.ts'
import type { FromWorker, ToWorker } from './protocol.ts'
import { runTurn, runWarming } from './run-turn.ts'
import type { Sampler } from './sampler.ts'
import { cpuSample } from './threads.ts'
import { fromWire, toWire } from './wire.ts'
import { type OpenWorkshop, openWorkshop } from './workshop.ts'

interface Running {
  controller: AbortController
  /** A warming, which gives way to whatever comes next. */
  spare: boolean
  done: Promise<void>
}

const RUNNERS = { turn: runTurn, aside: runAside, warm: runWarming }
/** Saving stalls every slot, so it waits for a quiet moment. */
const IDLE_SAVE_MS = 10_000

/** Makes this process a worker: it loads one model and runs turns until its parent ends it. */
export function serve(sampler: Sampler): void {
  const running = new Map<string, Running>()
  const gate = new Gate()
  let workshop: OpenWorkshop | null = null
  let idle = new AbortController()

  const send = connect((message) => {
    switch (message.type) {
      case 'load':
        return void load(message)
      case 'turn':
        return start(message)
      case 'count':
        return count(message)
      case 'abort':
        return running.get(message.replyId)?.controller.abort()
      case 'pause':
        return gate.setPaused(message.paused)
      case 'shown':
        return workshop?.slots.setShown(message.keys)
      case 'forget':
        return workshop?.states.forget(message.key)
      case 'flush':
        return void flush()
    }
  })

  async function load({ options, stateDir }: Extract<ToWorker, { type: 'load' }>): Promise<void> {
    try {
      workshop = await openWorkshop(options, stateDir, send)
      send({ type: 'loaded', info: workshop.loaded.info })
    } catch (error) {
      send({ type: 'load-failed', error: toErrorData(error, 'engine') })
    }
  }

  function count({ id, ahead, known }: Extract<ToWorker, { type: 'count' }>): void {
    try {
      if (workshop === null) throw new Error('No model is loaded.')
      const { profile, vocabulary } = workshop.loaded
      send({ type: 'counted', id, size: sizeOf(encodePrompt(ahead, known, profile, vocabulary)) })
    } catch (error) {
      send({ type: 'count-failed', id, error: toErrorData(error, 'engine') })
    }
  }

  function start(message: Extract<ToWorker, { type: 'turn' }>): void {
    const { replyId, warm = false } = message.request
    for (const other of running.values()) if (other.spare) other.controller.abort()
    idle.abort()
    workshop?.governor.setActive(true)
    const controller = new AbortController()
    const done = turn(message, controller.signal).finally(() => {
      running.delete(replyId)
      if (running.size > 0) return
      workshop?.governor.setActive(false)
      idle = new AbortController()
      void rest(idle.signal)
    })
    running.set(replyId, { controller, spare: warm, done })
  }

  async function rest(signal: AbortSignal): Promise<void> {
    const since = cpuSample()
    await sleep(IDLE_SAVE_MS, null, { signal }).catch(() => undefined)
    if (!signal.aborted) await workshop?.states.saveIdle()
    if (!signal.aborted) await workshop?.tuner.whileIdle(since, signal)
  }

  async function turn(
    { request, known }: Extract<ToWorker, { type: 'turn' }>,
    signal: AbortSignal,
  ): Promise<void> {
    const { replyId } = request
    try {
      if (workshop === null) throw new Error('No model is loaded.')
      const result = await RUNNERS[request.warm ? 'warm' : request.aside ? 'aside' : 'turn'](request, known, {
        ...workshop,
        sampler,
        gate,
        signal,
        emit: (event) => send({ type: 'event', replyId, event }),
        enter: (entries) => send({ type: 'ledger', frameId: request.frame.id, entries }),
      })
      send({ type: 'done', replyId, result })
    } catch (error) {
      send({ type: 'failed', replyId, error: toErrorData(error, 'engine') })
    }
  }

  async function flush(): Promise<void> {
    for (const { controller } of running.values()) controller.abort()
    await Promise.all([...running.values()].map(({ done }) => done))
    idle.abort()
    await workshop?.states.saveIdle()
    send({ type: 'flushed' })
  }
}

function connect(listener: (message: ToWorker) => void): (message: FromWorker) => void {
  process.on('message', (text) => listener(fromWire<ToWorker>(text)))
  // `process.exit` would wait for a running evaluation.
  process.on('disconnect', () => process.kill(process.pid, 'SIGKILL'))
  // Ctrl+C reaches the whole process group, and it is the parent's to answer.
  process.on('SIGINT', () => undefined)
  return (message) => void process.send?.(toWire(message), () => undefined)
}
