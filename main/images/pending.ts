/** The attachments that wait in a composer. They are in the database, so they outlast a window and the app. */

import { randomUUID } from 'node:crypto'
import { type Attachment, MAX_ATTACHMENTS } from '../../shared/attachments.ts'
import { FlotillaError } from '../../shared/errors.ts'
import { type Incoming, takeIn } from './intake.ts'
import type { ImageStore } from './store.ts'

export function pendingOf(images: ImageStore, holder: string): Attachment[] {
  return images.references.list(holder, 'pending')
}

/** The same content twice is attached once. */
export async function addPending(images: ImageStore, holder: string, incoming: Incoming): Promise<void> {
  const full = (): boolean => pendingOf(images, holder).length >= MAX_ATTACHMENTS
  const attachment = full() ? null : await takeIn(images, holder, incoming)
  if (attachment && pendingOf(images, holder).some(({ hash }) => hash === attachment.hash))
    return images.references.forget(holder, attachment.id)
  // Another window may have filled it meanwhile.
  if (attachment === null || full())
    throw new FlotillaError(
      'input',
      `${incoming.name} was left out: a prompt takes ${MAX_ATTACHMENTS} attachments.`,
    )
  images.mark(holder, attachment, 'pending')
}

export function removePending(
  images: ImageStore,
  holder: string,
  chosen: (attachment: Attachment) => boolean,
): void {
  for (const attachment of pendingOf(images, holder).filter(chosen))
    images.mark(holder, attachment, 'removed')
}

/** Puts a sent prompt's attachments into a composer, beside its words. */
export function restorePending(images: ImageStore, holder: string, attachments: Attachment[] = []): void {
  const waiting = new Set(pendingOf(images, holder).map(({ hash }) => hash))
  for (const attachment of attachments)
    if (!waiting.has(attachment.hash)) images.mark(holder, { ...attachment, id: randomUUID() }, 'pending')
}

/** Those that a window names for its prompt. They leave the composer when the prompt is stored. */
export function choosePending(
  images: ImageStore,
  holder: string,
  ids: string[] = [],
): Attachment[] | undefined {
  if (ids.length === 0) return undefined
  const chosen = pendingOf(images, holder).filter(({ id }) => ids.includes(id))
  if (chosen.length < ids.length)
    throw new FlotillaError(
      'input',
      'An attachment was sent or removed in another window, so the prompt was not sent.',
    )
  return chosen
}
