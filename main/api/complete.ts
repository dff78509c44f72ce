/** One call of the local API, through the same pause, slots, ledger and daily ceiling as a task's turn. */
import { randomUUID } from 'node:crypto'
import type { ApiOrigin } from '../../shared/api.ts'
import { FlotillaError } from '../../shared/errors.ts'
import type { Outcome, SessionEvent, Usage } from '../../shared/events.ts'
import type { TaskSettings } from '../../shared/library.ts'
import { utcDay } from '../../shared/limits.ts'
import { estimateTokens } from '../../shared/tokens.ts'
import type { Engine, EngineInfo, TurnEvent } from '../engine/engine.ts'
import type { SessionHost } from '../fleet/host.ts'
import { taskSettings } from '../fleet/task-settings.ts'
import { titleFrom } from '../fleet/title.ts'
import { callModel } from '../kernel/model-call.ts'
import type { Reservation } from '../kernel/task-context.ts'
import { limitsOf } from '../kernel/window.ts'
import { type Account, MACHINE } from '../limits/spend.ts'
import { logPrompt, overStored, type Prompt } from './conversation.ts'
import { ApiError, toApiError } from './errors.ts'
import { linkAfter, linksOf } from './history.ts'
import { type Channel, Reply } from './reply.ts'
import type { ChatRequest } from './request.ts'
import type { ApiSessions, Place } from './sessions.ts'

export interface Call {
  request: ChatRequest
  origin: ApiOrigin | null
  /** Aborted with an `ApiError`, or with none by the session's Stop. */
  controller: AbortController
  /** The call is recorded, and can no longer be refused. */
  onStart(call: { id: string; model: string }): void
  onText(channel: Channel, text: string): void
  onProgress(): void
  /** However a call that has started ends. */
  onSpent(usage: Usage): void
}

export interface Completion {
  reply: Reply
  usage: Usage
}

/** A call that fits the window and the ceiling. */
interface Admitted {
  engine: Engine
  info: EngineInfo
  settings: TaskSettings
  sent: Prompt
  links: string[]
  input: number
  thinking: boolean
  reservation: Reservation
}

/** Rejects with an `ApiError`. A call that is refused leaves nothing stored. */
export async function complete(host: SessionHost, sessions: ApiSessions, call: Call): Promise<Completion> {
  const { signal } = call.controller
  try {
    return await sessions.inOrder(call.origin, async () => {
      await host.gate.pass(signal)
      signal.throwIfAborted()
      const { settings: stored, error } = host.settings()
      if (error !== null) throw new FlotillaError('input', error)
      const settings = taskSettings(host, stored, null)
      return host.withEngine(settings, async (engine) => {
        const admitted = await admit(host, sessions, call, engine, settings)
        return dispatch(host, sessions, call, admitted).finally(admitted.reservation.release)
      })
    })
  } catch (error) {
    throw errorOf(error, signal)
  }
}

function errorOf(error: unknown, signal: AbortSignal): ApiError {
  if (!signal.aborted) return toApiError(error)
  return signal.reason instanceof ApiError
    ? signal.reason
    : new ApiError(400, 'cancelled', 'The call was stopped in Flotilla.')
}

async function admit(
  host: SessionHost,
  sessions: ApiSessions,
  { request, origin, controller: { signal } }: Call,
  engine: Engine,
  settings: TaskSettings,
): Promise<Admitted> {
  const { history, toolChoice } = request
  const info = await engine.prepare(() => undefined, signal)
  // Only a grammar can keep a model from tools that it has been shown.
  const tools = toolChoice === 'none' && !info.untrained ? [] : request.tools
  const frame = {
    id: randomUUID(),
    system: history.system,
    tools,
    createdAt: host.now(),
    client: true as const,
  }
  const sent = { frame, messages: history.messages }
  const links = linksOf(history, tools)
  // A call that is forced begins the reply, which leaves no place for a thought.
  const thinking = (request.thinking ?? settings.thinking) && (toolChoice ?? 'none') === 'none'
  const match = sessions.match(origin, links)
  const ahead = { ...overStored(host.store, sent, match), thinking }
  const { tokens: input } = await engine.count(match?.log ?? frame.id, ahead, () => undefined, signal)
  if (input >= info.window) {
    throw new FlotillaError(
      'context',
      `This model's maximum context length is ${info.window} tokens, and the messages take ${input}. Send fewer, or set a larger window in Flotilla.`,
    )
  }
  const wanted = request.maxOutput ?? limitsOf(info.window, settings.max_output).maxOutput
  const reservation = await host.spend.reserve({
    accounts: (): Account[] => [
      {
        key: MACHINE,
        ceiling: host.settings().settings.daily_tokens,
        spent: host.store.days.spentOn(utcDay(host.now())),
      },
    ],
    input,
    maxOutput: Math.min(wanted, info.window - input),
    signal,
    onWait: () => undefined,
  })
  return { engine, info, settings, sent, links, input, thinking, reservation }
}

async function dispatch(
  host: SessionHost,
  sessions: ApiSessions,
  call: Call,
  admitted: Admitted,
): Promise<Completion> {
  const { origin, controller } = call
  const { info, sent, links, reservation } = admitted
  controller.signal.throwIfAborted()
  // Again, since what had matched may have been erased during the waits.
  const match = sessions.match(origin, links)
  const opener = sent.messages.find((message) => message.role === 'user' && message.text.trim() !== '')
  const place = sessions.place(origin, match, titleFrom(opener?.text ?? 'API session'))
  const { log } = place
  const prompt = logPrompt(host.store, log, sent, links, match)
  log.record(
    { type: 'task-started', promptId: randomUUID(), maxTurns: 1 },
    { type: 'engine-ready', ...info, budget: info.window - reservation.maxOutput },
  )
  const reply: Reply = new Reply(call.request, (channel, text) => {
    if (origin) log.record({ type: 'streamed', messageId: reply.message.id, channel, text })
    call.onText(channel, text)
  })
  const usage = generate(host, sessions, call, admitted, { place, prompt, reply })
  const failure = (error: unknown): Outcome => {
    const { code, message } = errorOf(error, controller.signal)
    return code === 'cancelled'
      ? { outcome: 'cancelled' }
      : { outcome: 'failed', error: { kind: 'answer', message } }
  }
  await place.attend(
    controller,
    usage.then((): Outcome => ({ outcome: 'completed' }), failure),
  )
  sessions.ended(log, reply.message.id)
  return { reply, usage: await usage }
}

async function generate(
  host: SessionHost,
  sessions: ApiSessions,
  { request, origin, controller: { signal }, onStart, onProgress, onSpent }: Call,
  { engine, info: { model }, settings, links, input, thinking, reservation: { maxOutput } }: Admitted,
  { place: { log, progress }, prompt, reply }: { place: Place; prompt: Prompt; reply: Reply },
): Promise<Usage> {
  const { message } = reply
  const hash = request.history.prefixes.at(-1) ?? ''
  let usage: Usage = { input, cached: null, output: 0 }

  function record(event: SessionEvent): void {
    if (event.type !== 'turn-started') {
      log.record(event)
      return
    }
    log.record({ ...event, api: { step: host.store.api.nextStep(log.id), prompt: hash } })
    sessions.began(log, message.id, hash)
    onStart({ id: message.id, model })
  }

  function onEvent(event: TurnEvent): void {
    if (event.type === 'progress') {
      progress(event.progress)
      onProgress()
    } else reply.write(event.type, event.text)
  }

  const thought = settings.thinking_budget === 'auto' ? maxOutput / 2 : settings.thinking_budget
  await callModel(
    {
      engine,
      signal,
      clock: host.monotonic,
      record,
      // The reservation was made before anything was logged, and its maker releases it.
      reserve: async () => ({ maxOutput, release: () => undefined }),
    },
    {
      request: {
        key: log.id,
        ...prompt,
        replyId: message.id,
        maxOutput,
        maxThought: Math.floor(Math.min(thought, maxOutput * 0.9)),
        temperature: request.temperature ?? (settings.temperature === 'auto' ? null : settings.temperature),
        thinking,
        toolChoice: request.toolChoice,
        topK: settings.top_k,
        topP: request.topP ?? settings.top_p,
        seed: request.seed,
      },
      model,
      source: 'task',
      input,
      cut: reply.cut,
      onEvent,
      onEnd(result) {
        reply.end(result)
        usage = result?.usage ?? { ...usage, output: estimateTokens(message.thought + message.text) }
        onSpent(usage)
        if (!reply.whole && !message.text && !message.thought && message.calls.length === 0) return
        log.record({
          type: 'message',
          message,
          frameId: prompt.frame.id,
          parentId: prompt.messages.at(-1)?.id ?? null,
          ...(reply.whole && { link: linkAfter(links.at(-1) ?? '', message) }),
          ...(origin === null && { carried: true }),
        })
      },
    },
  )
  signal.throwIfAborted()
  if (reply.fault) throw reply.fault
  return usage
}
