import { randomUUID } from 'node:crypto'
import type { CallSource } from '../../shared/events.ts'
import type { Engine } from '../engine/engine.ts'
import { callModel } from '../kernel/model-call.ts'
import type { Caller } from '../kernel/task-context.ts'
import type { Session } from './session.ts'

export interface Aside {
  source: CallSource
  system: string
  text: string
  maxOutput: number
}

/** Asks the model one thing outside the session's conversation, within its ceilings. Its slot stays as it was. */
export async function askAside(
  session: Session,
  engine: Engine,
  { source, system, text, maxOutput }: Aside,
  signal: AbortSignal,
): Promise<{ text: string; whole: boolean }> {
  const { id, log, host, limits } = session
  const key = `${id}:${source}`
  const { model } = await engine.prepare(() => undefined, signal)
  const frame = { id: randomUUID(), system, tools: [], createdAt: host.now() }
  const messages = [{ id: randomUUID(), role: 'user', source: 'prompt', text } as const]
  const ahead = { frame, messages, thinking: false }
  const { tokens: input } = await engine.count(key, ahead, () => undefined, signal)
  const caller: Caller = {
    engine,
    signal,
    clock: host.monotonic,
    record: (...events) => void (log.state.deleted || log.record(...events)),
    reserve: (...sizes) => limits.reserve(...sizes, signal),
  }
  const request = { key, ...ahead, replyId: randomUUID(), maxOutput, temperature: 0, aside: true }
  const reply = await callModel(caller, { request, model, source, input })
  return { text: reply.text, whole: reply.finish === 'stop' }
}
