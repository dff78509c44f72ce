/** The two ways to a summary: the model's own, and a list of what happened. */

import { randomUUID } from 'node:crypto'
import { callSubject } from '../../shared/call-subject.ts'
import type { Message, ToolCall } from '../../shared/messages.ts'
import { noteIn } from '../../shared/notes.ts'
import { estimateTokens } from '../../shared/tokens.ts'
import type { TurnEvent } from '../engine/engine.ts'
import { imageData } from './images.ts'
import { measure } from './measure.ts'
import { callModel } from './model-call.ts'
import { RESULT_HELD, summaryIn, summaryRequest } from './notes.ts'
import { repeatsItself } from './repetition.ts'
import { stopOf } from './stop.ts'
import type { TaskContext } from './task-context.ts'
import type { Room } from './window.ts'

const MIN_SUMMARY_TOKENS = 48
const MIN_SUMMARY_CHARS = 20
const LINE_CHARS = 160

/**
 * Asks at the end of the model's last reply, which its slot still holds, so only the request is read.
 * What came after that reply is not shown. `covers` counts the messages that were. Null if it gave no summary.
 */
export async function askForSummary(
  context: TaskContext,
  room: Room,
  wanted: number,
): Promise<{ text: string; covers: number } | null> {
  const { conversation, key, signal } = context
  const { frame } = conversation
  const covers = conversation.messages.findLastIndex(({ role }) => role === 'assistant') + 1
  const last = conversation.messages[covers - 1]
  if (last?.role !== 'assistant') return null
  const messages: Message[] = [
    ...conversation.messages.slice(0, covers),
    ...last.calls.map(
      ({ id, name }) => ({ id: randomUUID(), role: 'tool', callId: id, name, ...RESULT_HELD }) as const,
    ),
    { id: randomUUID(), role: 'user', source: 'note', text: summaryRequest(wanted) },
  ]
  // A wait for a slot is worth showing. The rest of the call is just "compacting".
  const onEvent = (event: TurnEvent): void => {
    if (event.type === 'progress')
      context.progress(event.progress.phase === 'waiting' ? event.progress : { phase: 'compacting' })
  }
  try {
    const { tokens: input } = await measure(context, { frame, messages }, false)
    const maxOutput = Math.min(wanted, room.window - input)
    if (maxOutput < MIN_SUMMARY_TOKENS) return null
    const request = {
      key,
      frame,
      messages,
      images: await imageData(context, room, messages),
      replyId: randomUUID(),
      maxOutput,
      temperature: 0,
      thinking: false,
      plain: true,
    }
    const { text, calls } = await callModel(context, {
      request,
      model: room.model,
      source: 'summary',
      input,
      onEvent,
    })
    signal.throwIfAborted()
    const usable = calls.length === 0 && text.length >= MIN_SUMMARY_CHARS && !repeatsItself(text)
    return usable ? { text, covers } : null
  } catch (error) {
    if (signal.aborted || stopOf(error)) throw error
    return null
  }
}

/** One line a step. The newest are kept, and the rest are counted. An earlier summary keeps up to half of the room. */
export function listSteps(messages: Message[], maxTokens: number): string {
  const calls = new Map(
    messages
      .flatMap((message) => (message.role === 'assistant' ? message.calls : []))
      .map((call) => [call.id, call]),
  )
  const earlier = messages.flatMap((message) =>
    message.role === 'user' && message.about === 'summary' ? summaryIn(message.text).split('\n') : [],
  )
  // A model that reads its own loop goes on with it, so a line stands only where it last occurs.
  const lines = [...new Set(messages.flatMap((message) => lineOf(message, calls)).reverse())].reverse()
  const recent = newest(lines, maxTokens - Math.min(maxTokens / 2, estimateTokens(earlier.join('\n'))))
  return [...newest(earlier, maxTokens - estimateTokens(recent.join('\n'))), ...recent].join('\n')
}

function newest(lines: string[], maxTokens: number): string[] {
  let left = maxTokens
  const start = lines.findLastIndex((line) => {
    left -= estimateTokens(line) + 1
    return left < 0
  })
  return start < 0 ? lines : [`(${start + 1} earlier lines are left out.)`, ...lines.slice(start + 1)]
}

function lineOf(message: Message, calls: Map<string, ToolCall>): string[] {
  const text = brief(message.text)
  if (message.role === 'assistant') return text ? [`- You said: ${text}`] : []
  if (message.role === 'tool') {
    const call = calls.get(message.callId)
    return [`- ${message.name} ${call ? brief(callSubject(call)) : ''} gave: ${text}`]
  }
  if (message.source === 'background') return [`- The user noted: ${brief(noteIn(message.text))}`]
  if (message.source === 'note') return message.about === 'check' ? [`- ${text}`] : []
  return [`- ${message.source === 'prompt' ? 'The user asked' : 'Report'}: ${text}`]
}

function brief(text: string): string {
  const line = text
    .slice(0, LINE_CHARS * 2)
    .replace(/\s+/g, ' ')
    .trim()
  return line.length > LINE_CHARS ? `${line.slice(0, LINE_CHARS).toWellFormed()}…` : line
}
