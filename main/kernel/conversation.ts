import { randomUUID } from 'node:crypto'
import type { SessionEvent } from '../../shared/events.ts'
import type { Frame, Message, ToolCall, ToolResult, UserMessage } from '../../shared/messages.ts'

/** The current frame's messages. They only grow at the end, and each is logged before it counts. */
export class Conversation {
  frame: Frame
  messages: Message[]
  readonly #record: (...events: SessionEvent[]) => void

  constructor(frame: Frame, messages: Message[], record: (...events: SessionEvent[]) => void) {
    this.frame = frame
    this.messages = messages
    this.#record = record
  }

  add(message: Message, thoughtMs?: number): void {
    this.#record({ ...this.#eventOf(message), thoughtMs })
    this.messages.push(message)
  }

  /** Adds messages in one transaction with the event that they come of. */
  addWith(cause: SessionEvent, texts: Omit<UserMessage, 'id' | 'role'>[]): void {
    const messages = texts.map((text): Message => ({ id: randomUUID(), role: 'user', ...text }))
    this.#record(cause, ...messages.map((message, index) => this.#eventOf(message, messages[index - 1])))
    this.messages.push(...messages)
  }

  /** Goes on in a new frame that opens with these messages, in one transaction with the event that it comes of. */
  restart(cause: SessionEvent, frame: Frame, messages: Message[]): void {
    const carried = messages.map((message, index): SessionEvent => {
      return {
        type: 'message',
        message,
        frameId: frame.id,
        parentId: messages[index - 1]?.id ?? null,
        carried: true,
      }
    })
    this.#record(cause, { type: 'frame-started', frame }, ...carried)
    this.frame = frame
    this.messages = messages
  }

  /** Puts notes before messages that no reply has followed. Those go on as copies, so the log still only grows. */
  reopen(notes: Message[], messages: Message[]): void {
    const all = [...notes, ...messages.map((message) => ({ ...message, id: randomUUID() }))]
    this.#record(
      ...all.map((message, index) => ({
        ...this.#eventOf(message),
        parentId: all[index - 1]?.id ?? null,
        ...(index >= notes.length && { carried: true as const }),
      })),
    )
    this.messages = all
  }

  addNote(text: string, standing?: UserMessage['standing']): void {
    this.add({ id: randomUUID(), role: 'user', source: 'note', text, ...(standing && { standing }) })
  }

  addResult(call: ToolCall, result: ToolResult): void {
    this.add({ id: randomUUID(), role: 'tool', callId: call.id, name: call.name, ...result })
  }

  /** The last reply's calls that have no result yet. */
  openCalls(): ToolCall[] {
    const index = this.messages.findLastIndex((message) => message.role !== 'tool')
    const reply = this.messages[index]
    return reply?.role === 'assistant' ? reply.calls.slice(this.messages.length - 1 - index) : []
  }

  #eventOf(message: Message, parent = this.messages.at(-1)): Extract<SessionEvent, { type: 'message' }> {
    return { type: 'message', message, frameId: this.frame.id, parentId: parent?.id ?? null }
  }
}
