import { randomUUID } from 'node:crypto'
import type { SessionEvent } from '../../shared/events.ts'
import type { Frame } from '../../shared/messages.ts'
import { Conversation } from '../kernel/conversation.ts'
import { systemPrompt } from '../kernel/system-prompt.ts'
import { TOOL_SPECS } from '../tools/built-in.ts'
import { allowsTool } from './permissions.ts'
import type { Session } from './session.ts'

/** The session's conversation as the log has it. A session with none gets a new frame, over the tools that it may use. */
export function conversationOf(session: Session): Conversation {
  const { log, host } = session
  const { frameId, headId } = log.state
  const record = (...events: SessionEvent[]): void => log.record(...events)
  if (frameId !== null)
    return new Conversation(host.store.frame(frameId), headId ? host.store.branch(headId) : [], record)
  const frame = newFrame(session)
  log.record({ type: 'frame-started', frame })
  return new Conversation(frame, [], record)
}

export function newFrame({ log, host, lineage }: Session): Frame {
  const tools = TOOL_SPECS.filter(({ name }) => allowsTool(lineage, name))
  return {
    id: randomUUID(),
    system: systemPrompt(process.platform, log.state),
    tools,
    createdAt: host.now(),
  }
}
