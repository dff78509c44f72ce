import { type LoggedEvent, type Outcome, payloadOf } from '../../shared/events.ts'
import type { Message } from '../../shared/messages.ts'
import { tokensOf, type UsageRow, withUsage } from '../../shared/usage.ts'
import { REPEATED_TEXT_NOTE } from '../kernel/notes.ts'

export interface TaskResult {
  outcome: Outcome
  /** The final answer, or as much of one as there was. */
  text: string
  /** By source and model, children included. */
  usage: UsageRow[]
}

/** The answer that the messages end with. One that the output cap cut comes in several replies, with notes between. */
function answerOf(messages: Message[]): string {
  const start = messages.findLastIndex((message) => {
    if (message.role === 'user')
      return message.source !== 'note' || message.about !== undefined || message.text === REPEATED_TEXT_NOTE
    return message.role === 'tool' || message.calls.length > 0
  })
  return messages
    .slice(start + 1)
    .flatMap(({ role, text }) => (role === 'assistant' && text ? text : []))
    .join('\n')
}

/** The result of the last task in a log. */
export function lastResult(events: LoggedEvent[]): TaskResult | null {
  const start = events.findLast((event) => event.type === 'task-started')
  if (start === undefined) return null
  const follow = followTask(start.promptId)
  return events
    .slice(events.lastIndexOf(start))
    .reduce<TaskResult | null>((result, event) => result ?? follow(event), null)
}

/** Follows a session's events, and returns the result once the task that `promptId` started or joined has ended. */
export function followTask(promptId: string): (event: LoggedEvent) => TaskResult | null {
  const messages: Message[] = []
  let usage: UsageRow[] = []
  let started = false
  /** The last whole answer, where the task went on after it. */
  let standing = ''
  return (event) => {
    const own = 'promptId' in event && event.promptId === promptId
    if (own && event.type === 'prompt-cancelled')
      return { outcome: { outcome: 'cancelled' }, text: '', usage }
    started ||= own && (event.type === 'task-started' || event.type === 'prompt-delivered')
    if (!started) return null
    if (event.type === 'message' && !event.carried) messages.push(event.message)
    if (event.type === 'check-started' || event.type === 'reopened') standing = answerOf(messages)
    if (event.type === 'child-usage') usage = withUsage(usage, event.source, event.model, event.turn)
    if (
      event.type === 'turn-ended' &&
      (event.source === 'task' || event.source === 'summary') &&
      event.usage
    ) {
      usage = withUsage(usage, event.source, event.model, tokensOf(event.usage))
    }
    if (event.type !== 'task-ended') return null
    const stands = event.outcome === 'completed' && event.stoppedBy !== undefined
    return { outcome: payloadOf(event), text: stands ? standing : answerOf(messages), usage }
  }
}
