import type { ErrorData } from '../../shared/errors.ts'
import type { AssistantMessage } from '../../shared/messages.ts'
import type { Conversation } from '../kernel/conversation.ts'
import { MAY_HAVE_RUN, NOT_RUN } from '../kernel/notes.ts'
import type { SessionLog } from './session-log.ts'

export const APP_DIED: ErrorData = {
  kind: 'interrupted',
  message: 'Flotilla ended unexpectedly during this task.',
}
export const APP_QUIT: ErrorData = { kind: 'interrupted', message: 'Flotilla was quit during this task.' }

/** Makes a conversation whole after a task that could not tidy up: streamed text is kept, and every call gets a result. */
export function mendConversation(log: SessionLog, conversation: Conversation): void {
  const events = log.events()
  const started = new Set(events.flatMap((event) => (event.type === 'tool-started' ? event.callId : [])))
  for (const call of conversation.openCalls())
    conversation.addResult(call, started.has(call.id) ? MAY_HAVE_RUN : NOT_RUN)

  const tail = events.slice(events.findLastIndex((event) => event.type === 'message'))
  let reply: AssistantMessage | null = null
  for (const event of tail) {
    if (event.type !== 'streamed') continue
    reply ??= { id: event.messageId, role: 'assistant', text: '', thought: '', calls: [] }
    reply[event.channel] += event.text
  }
  if (reply) conversation.add(reply)
}

/** Before a task: the last one could not tidy up if the disk refused its writes. */
export function mendIfCut(log: SessionLog, conversation: Conversation): void {
  const { openCall, task } = log.state
  const cutInTurn = openCall?.source === 'task'
  // A rewind leaves no task, and the text that was streamed then belongs to a side branch.
  if ((cutInTurn && task !== null) || conversation.openCalls().length > 0) mendConversation(log, conversation)
  if (cutInTurn) payOpenCall(log)
}

/** A model call that the last owner left open pays its input. */
export function payOpenCall(log: SessionLog): void {
  if (log.state.openCall === null) return
  const { input, ...call } = log.state.openCall
  log.record({
    type: 'turn-ended',
    ...call,
    usage: null,
    spent: input,
    firstTokenMs: null,
    tokensPerSecond: null,
  })
}
