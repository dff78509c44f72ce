/** A small model may never call `read`, so the text of a short attached document follows its prompt. */
import { randomUUID } from 'node:crypto'
import { attachmentsOf, handleOf } from '../../shared/attachments.ts'
import { estimateTokens } from '../../shared/tokens.ts'
import type { TaskContext } from './task-context.ts'
import type { Room } from './window.ts'

/** They share the room of one tool result. One that does not fit, or that would need an approval, is left to `read`. */
export async function giveShortDocuments(
  { conversation, toolbox, signal, hooks }: TaskContext,
  room: Room,
): Promise<void> {
  const { messages } = conversation
  const unseen = messages.slice(messages.findLastIndex(({ role }) => role === 'assistant') + 1)
  const unasked = { ...room.result, signal, hooks, ask: async () => null, started() {}, output() {} }
  let left = room.result.maxTokens
  for (const attachment of unseen.flatMap(attachmentsOf)) {
    if (attachment.kind !== 'document' || !attachment.short) continue
    const head = `The attached ${attachment.name} holds:\n`
    // A task that was stopped before its first reply may have given it.
    if (unseen.some(({ text }) => text.startsWith(head))) continue
    const result = await toolbox.run(
      { id: '', name: 'read', arguments: { path: handleOf(attachment) } },
      unasked,
    )
    signal.throwIfAborted()
    const tokens = estimateTokens(result.text)
    if (result.status !== 'ok' || tokens > left) continue
    left -= tokens
    const text = `${head}\`\`\`\n${result.text}\n\`\`\``
    const note = { id: randomUUID(), role: 'user', source: 'note', about: 'look', text } as const
    conversation.add(note)
    unseen.push(note)
  }
}
