import {
  ATTACHMENT_PREFIX,
  type Attachment,
  handleOf,
  type ImageAttachment,
} from '../../shared/attachments.ts'
import { FlotillaError } from '../../shared/errors.ts'
import { tidyName } from './names.ts'
import { prepareImage } from './prepare-image.ts'
import type { ImageStore } from './store.ts'

/** What one session, and its tools, may do with the image store. */
export interface SessionAttachments {
  /** Those of its messages, also from before a compaction. Oldest first. */
  list(): Attachment[]
  /**
   * The attachment that a tool's argument names, or null if it may be a path. `attachment:NAME` throws if there
   * is none. A bare name gives null, unless `bare` is set: for a chat, or once no file has been found.
   */
  resolve(argument: string, options?: { bare?: boolean }): Attachment | null
  read(attachment: Attachment): Promise<Buffer>
  /** An image's larger copy for OCR, if it has one. */
  readLarge(image: ImageAttachment): Promise<Buffer | null>
  /** The stored file, for an isolate to read. It has no extension. */
  pathOf(attachment: Attachment): string
  /** Decodes and stores an image that a tool came by. It is committed as one of the result's `images`. */
  addImage(data: Uint8Array, name: string, signal?: AbortSignal): Promise<ImageAttachment>
}

export function sessionAttachments(images: ImageStore, session: string): SessionAttachments {
  const list = (): Attachment[] => images.references.list(session, 'sent')
  return {
    list,
    resolve(argument, { bare = false } = {}) {
      const text = argument.trim()
      const prefixed = text.toLowerCase().startsWith(ATTACHMENT_PREFIX)
      if (!prefixed && !bare) return null
      const wanted = tidyName(prefixed ? text.slice(ATTACHMENT_PREFIX.length) : text).toLowerCase()
      // `src/notes.txt` is a path, whatever is attached.
      if (!prefixed && /[\\/]/.test(text.replace(/^\.[\\/]/, ''))) return null
      const all = list()
      const found = all.findLast(({ name }) => name.toLowerCase() === wanted)
      if (found || !prefixed) return found ?? null
      const names = [...new Set(all.map(handleOf))].slice(-20).join(', ')
      throw new FlotillaError(
        'input',
        `There is no ${text}. ${names ? `This session has ${names}.` : 'This session has no attachments.'}`,
      )
    },
    read: (attachment) => images.read(session, attachment),
    readLarge: (image) => images.readLarge(session, image),
    pathOf: (attachment) => images.pathOf(session, attachment),
    async addImage(bytes, path, signal) {
      const name = tidyName(path)
      return images.putImage(session, await prepareImage(bytes, name, signal), name, 'tool')
    },
  }
}
