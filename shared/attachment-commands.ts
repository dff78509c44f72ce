/** The window's commands for attachments. A null session is the window's composer that has none yet. */

import { z } from 'zod'
import { type Attachment, MAX_ATTACHMENT_BYTES, MAX_ATTACHMENTS } from './attachments.ts'
import { id, path } from './command-parts.ts'

const session = id.nullable()
const source = z.enum(['drop', 'paste', 'pick'])

/** Which of the composer's attachments go with a prompt. */
export const attachmentIdsSchema = z
  .array(id)
  .max(MAX_ATTACHMENTS, { error: `A prompt takes at most ${MAX_ATTACHMENTS} attachments.` })
  .optional()

export const attachmentCommands = [
  /** A folder or a model is not attached: the result says what became of it. */
  z.object({ type: z.literal('attachment.add-file'), session, source, path }),
  /** For what has no file, such as a pasted screenshot. */
  z.object({
    type: z.literal('attachment.add-bytes'),
    session,
    source,
    name: path,
    bytes: z
      .instanceof(Uint8Array)
      .refine(
        ({ length }) => length <= MAX_ATTACHMENT_BYTES,
        `A file can have at most ${MAX_ATTACHMENT_BYTES / 1e6} MB.`,
      )
      .meta({ maxLength: MAX_ATTACHMENT_BYTES }),
  }),
  z.object({ type: z.literal('attachment.pick') }),
  z.object({ type: z.literal('attachment.pending'), session }),
  z.object({ type: z.literal('attachment.remove'), session, id }),
  z.object({ type: z.literal('attachment.image'), session, id }),
] as const

export type Added = { as: 'attachment' } | { as: 'folder'; path: string } | { as: 'model'; name: string }

export interface AttachmentResults {
  'attachment.add-file': Added
  'attachment.add-bytes': Added
  /** The paths that the user chose. */
  'attachment.pick': string[]
  'attachment.pending': Attachment[]
  /** A `data:` address, which the page's policy already allows for images. */
  'attachment.image': string
}

/** Some composer's attachments have changed. */
export type AttachmentPush = { type: 'attachments-changed' }
