/** What a conversation needs beside a prompt that has attachments. Images are read by the kernel. */

import { randomUUID } from 'node:crypto'
import { ATTACHMENT_TOOLS, type Attachment, isImage } from '../../shared/attachments.ts'
import type { UserMessage } from '../../shared/messages.ts'
import { describeDocument } from '../documents/attached.ts'
import type { Conversation } from '../kernel/conversation.ts'
import { newFrame } from './conversation-of.ts'
import type { Session } from './session.ts'

/** The note that follows a prompt with documents. */
export function documentNotes(attachments: Attachment[] = []): Pick<UserMessage, 'source' | 'text'>[] {
  const lines = attachments.flatMap((attachment) => (isImage(attachment) ? [] : describeDocument(attachment)))
  return lines.length > 0 ? [{ source: 'note', text: lines.join('\n') }] : []
}

/** A chat has no tools until its first attachment. A frame's tools are fixed, so it then goes on in a new frame. */
export function offerAttachmentTools(session: Session, conversation: Conversation): void {
  const { project, attached, toolsOff } = session.log.state
  if (
    project !== null ||
    !attached ||
    conversation.frame.tools.some(({ name }) => ATTACHMENT_TOOLS.includes(name))
  )
    return
  const frame = newFrame(session)
  if (frame.tools.length <= conversation.frame.tools.length) return
  const messages = conversation.messages.map((message) => ({ ...message, id: randomUUID() }))
  conversation.restart({ type: 'tools-changed', off: toolsOff }, frame, messages)
}
