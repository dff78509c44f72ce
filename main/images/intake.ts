/** How a user's file becomes an attachment. */

import { readFile, stat } from 'node:fs/promises'
import { type Attachment, type AttachmentSource, sizeProblem } from '../../shared/attachments.ts'
import { FlotillaError } from '../../shared/errors.ts'
import { checkDocument } from '../documents/attached.ts'
import { causeOf } from '../workspace/file-errors.ts'
import { imageFormat } from './header.ts'
import { tidyName } from './names.ts'
import { checkSize, prepareImage } from './prepare-image.ts'
import type { ImageStore } from './store.ts'

export interface Incoming {
  name: string
  bytes: Buffer
  source: AttachmentSource
}

/** Such a name promises an image, so text under it is a failed download and no document. */
const IMAGE_NAME = /\.(png|jpe?g|webp|gif|bmp|tiff?|avif|hei[cf])$/i

/** Its size is checked before it is read. */
export async function readIncoming(path: string, source: AttachmentSource): Promise<Incoming> {
  const name = tidyName(path)
  function unreadable(error: unknown): never {
    throw new FlotillaError('input', `${path} cannot be read: ${causeOf(error)}.`)
  }
  const stats = await stat(path).catch(unreadable)
  const problem = stats.isFile()
    ? sizeProblem(stats.size, name)
    : `${name} is ${stats.isDirectory() ? 'a folder' : 'a device or a pipe'}, not a file.`
  if (problem) throw new FlotillaError('input', problem)
  return { name, bytes: await readFile(path).catch(unreadable), source }
}

/** Checks and stores it, under a reference that is only held. `--image` takes no documents. */
export async function takeIn(
  images: ImageStore,
  holder: string,
  { name, bytes, source }: Incoming,
): Promise<Attachment> {
  checkSize(bytes.length, name)
  if (source === 'flag' || imageFormat(bytes) !== null || IMAGE_NAME.test(name))
    return images.putImage(holder, await prepareImage(bytes, name), name, source)
  return images.put(holder, bytes, {
    kind: 'document',
    name,
    source,
    ...(await checkDocument(name, bytes)),
  } as const)
}
