import { randomUUID } from 'node:crypto'
import type { Conversation } from '../kernel/conversation.ts'
import { CUT_OFF_NOTE } from '../kernel/notes.ts'
import type { Inbox } from '../kernel/task-context.ts'
import { Excerpt } from '../workspace/excerpt.ts'
import { documentNotes, offerAttachmentTools } from './prompt-attachments.ts'
import type { Session } from './session.ts'
import { waitingNotes } from './user-notes.ts'

export function inboxOf(session: Session, conversation: Conversation, signal: AbortSignal): Inbox {
  const { log } = session
  const steering = () => log.state.queue.filter(({ steer, compact }) => steer && !compact)
  return {
    deliver(limit) {
      // Neither a note nor a report may come between the halves of an answer.
      const midAnswer = conversation.messages.at(-1)?.text === CUT_OFF_NOTE
      if (!midAnswer)
        for (const note of waitingNotes(session))
          conversation.add({ id: randomUUID(), role: 'user', ...note })
      for (const { promptId, text, attachments } of steering()) {
        offerAttachmentTools(session, conversation)
        conversation.addWith({ type: 'prompt-delivered', promptId }, [
          { source: 'prompt', text, follows: true, ...(attachments && { attachments }) },
          ...documentNotes(attachments),
        ])
      }
      if (midAnswer) return
      const { reports } = log.state
      // Reports that arrive together share the room of two tool results.
      const share = { ...limit, maxTokens: limit.maxTokens * Math.min(1, 2 / reports.length) }
      for (const { child, text: whole } of reports) {
        const excerpt = new Excerpt(limit.maxChars).add(whole)
        const text = excerpt.clip(
          excerpt.room(share),
          (gap) => `[${gap.chars} characters of the report are left out.]`,
          0.7,
        )
        conversation.add({ id: randomUUID(), role: 'user', source: 'report', text, child })
      }
    },
    takeCompaction() {
      const asked = log.state.queue.filter(({ compact }) => compact)
      for (const { promptId } of asked) log.record({ type: 'prompt-delivered', promptId })
      return asked.length > 0
    },
    async awaitOwed() {
      for (let count = 0; log.state.owed.length > 0 && steering().length === 0 && !signal.aborted; ) {
        if (count !== log.state.owed.length)
          session.setProgress({ phase: 'children', count: log.state.owed.length })
        count = log.state.owed.length
        await log.changed(signal)
      }
      return steering().length + log.state.reports.length > 0
    },
  }
}
