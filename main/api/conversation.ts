/** Lays a client's history over the stored messages that it repeats, so that their token ids are used again. */
import { randomUUID } from 'node:crypto'
import type { SessionEvent } from '../../shared/events.ts'
import type { Frame, Message } from '../../shared/messages.ts'
import type { SessionLog } from '../fleet/session-log.ts'
import type { Match } from '../store/api-records.ts'
import type { Store } from '../store/store.ts'

export interface Prompt {
  frame: Frame
  messages: Message[]
}

/** The client's prompt, with the stored frame and messages as far as they match. Nothing is written. */
export function overStored(store: Store, sent: Prompt, match: Match | null): Prompt {
  if (match === null) return sent
  const stored = store.branch(match.messageId)
  const messages = [...stored]
  for (const message of sent.messages.slice(stored.length)) {
    // A result must name its call by the id that the stored reply gave it.
    const asked = message.role === 'tool' ? messages.findLastIndex(({ role }) => role !== 'tool') : -1
    const reply = messages[asked]
    const call = reply?.role === 'assistant' ? reply.calls[messages.length - 1 - asked] : undefined
    messages.push(message.role === 'tool' && call ? { ...message, callId: call.id } : message)
  }
  return { frame: store.frame(match.frameId), messages }
}

/**
 * Makes the prompt the log's conversation, and returns it as logged. A history that goes on from the current one,
 * or from an earlier point of it, is appended there. Any other starts afresh, with copies of what is stored of it.
 */
export function logPrompt(
  store: Store,
  log: SessionLog,
  sent: Prompt,
  links: string[],
  match: Match | null,
): Prompt {
  const prompt = overStored(store, sent, match)
  const { headId, api } = log.state
  const eventsOf = ({ frame, messages }: Prompt, from: number): SessionEvent[] =>
    messages.slice(from).map((message, index) => ({
      type: 'message',
      message,
      frameId: frame.id,
      parentId: messages[from + index - 1]?.id ?? null,
      link: links[from + index],
      // Nothing shows a stand-alone call, so search must not find it.
      ...(api?.source === 'none' && { carried: true }),
    }))

  const current = match?.log === log.id && headId !== null ? store.branch(headId) : []
  const dropped = match ? current[match.depth] : undefined
  // A result has no row of its own at which the transcript could be cut.
  if (match && current[match.depth - 1]?.id === match.messageId && dropped?.role !== 'tool') {
    const back = {
      frameId: match.frameId,
      headId: match.messageId,
      bucket: 0,
      deadlineTold: null,
      reports: [],
    }
    const rewound: SessionEvent[] = dropped ? [{ type: 'rewound', from: dropped.id, ...back }] : []
    log.record(...rewound, ...eventsOf(prompt, match.depth))
    return prompt
  }

  const copy = copyOf(prompt, sent)
  const fresh: SessionEvent[] = headId === null ? [] : [{ type: 'fresh-start' }]
  log.record(...fresh, { type: 'frame-started', frame: copy.frame }, ...eventsOf(copy, 0))
  if (match) {
    const pairs = prompt.messages.map(({ id }, index): [string, string] => [
      id,
      copy.messages[index]?.id ?? id,
    ])
    store.copyLedger(match.frameId, copy.frame.id, new Map(pairs))
  }
  return copy
}

/** The client's messages have new ids already. They lack only the thoughts, and the frame its date. */
function copyOf(stored: Prompt, sent: Prompt): Prompt {
  const messages = sent.messages.map((message, index) => {
    const original = stored.messages[index]
    return message.role === 'assistant' && original?.role === 'assistant'
      ? { ...message, thought: original.thought }
      : message
  })
  return { frame: { ...stored.frame, id: randomUUID() }, messages }
}
