import { randomUUID } from 'node:crypto'
import type { AssistantMessage } from '../../shared/messages.ts'
import { estimateTokens } from '../../shared/tokens.ts'
import type { TurnEvent, TurnResult } from '../engine/engine.ts'
import type { Cut } from './hooks.ts'
import { imageData } from './images.ts'
import { callModel } from './model-call.ts'
import { repeatsItself } from './repetition.ts'
import type { TaskContext } from './task-context.ts'
import type { Room } from './window.ts'

/** `repeated` and `overthought` are the kernel's own cuts, and `cut` is a hook's. */
export type Finish = TurnResult['finish'] | 'repeated' | 'overthought' | 'cut'

/** The guards look at a reply each time it has grown by this much. */
const GUARD_CHARS = 64

/** Makes one model call, and logs its reply, also when it is stopped or fails midway. */
export async function takeTurn(
  context: TaskContext,
  room: Room,
  { input, thinking }: { input: number; thinking: boolean },
): Promise<{ reply: AssistantMessage; finish: Finish; cutBy?: Cut }> {
  const { key, conversation, settings, signal, clock, record } = context
  const { model, maxOutput, maxThought } = room
  const reply: AssistantMessage = { id: randomUUID(), role: 'assistant', text: '', thought: '', calls: [] }
  const cut = new AbortController()
  const guarded = { text: 0, thought: 0 }
  let firstTokenAt: number | null = null
  let thoughtMs: number | undefined

  function onEvent(event: TurnEvent): void {
    if (event.type === 'progress') {
      if (event.progress.phase === 'generating') firstTokenAt ??= clock()
      context.progress(event.progress)
      return
    }
    if (cut.signal.aborted) return
    firstTokenAt ??= clock()
    if (event.type === 'thought') thoughtMs = Math.round(clock() - firstTokenAt)
    reply[event.type] += event.text
    record({ type: 'streamed', messageId: reply.id, channel: event.type, text: event.text })
    guard(event.type)
  }

  function guard(channel: 'text' | 'thought'): void {
    const text = reply[channel]
    if (text.length < guarded[channel] + GUARD_CHARS) return
    guarded[channel] = text.length
    if (repeatsItself(text)) cut.abort('repeated')
    // A server cannot be made to close a thought, so the turn ends and the next does without one.
    else if (room.endpoint && thinking && channel === 'thought' && estimateTokens(text) > maxThought)
      cut.abort('overthought')
  }

  function onEnd(result: TurnResult | null): void {
    if (result?.repeated) cut.abort('repeated')
    if (!cut.signal.aborted)
      reply.calls = (result?.calls ?? []).map((call) => ({ ...call, id: randomUUID() }))
    if (firstTokenAt !== null || (result !== null && result.finish !== 'aborted'))
      conversation.add(reply, thoughtMs)
  }

  const request = {
    key,
    frame: conversation.frame,
    messages: [...conversation.messages],
    images: await imageData(context, room, conversation.messages),
    replyId: reply.id,
    maxOutput,
    maxThought,
    temperature: settings.temperature === 'auto' ? null : settings.temperature,
    topK: settings.top_k,
    topP: settings.top_p,
    thinking,
  }
  const endWatch = context.hooks?.watchReply(
    reply,
    () => firstTokenAt !== null,
    () => cut.abort('cut'),
  )
  let cutBy: Cut | undefined
  const { finish } = await callModel(context, {
    request,
    model,
    source: 'task',
    input,
    cut: cut.signal,
    onEvent,
    onEnd,
  }).finally(() => {
    cutBy = endWatch?.() ?? undefined
  })
  return { reply, finish: cut.signal.aborted && !signal.aborted ? cut.signal.reason : finish, cutBy }
}
