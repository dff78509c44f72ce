import { formatNumber } from './wording.ts'

/** References to the images and documents that a session holds. The bytes are in the image store, under `hash`. */

export const MAX_ATTACHMENT_BYTES = 50_000_000
export const MAX_ATTACHMENTS = 20
export const MAX_MEGAPIXELS = 120
/** The long side of a stored image, at most. */
export const MAX_IMAGE_SIDE = 1_568

/** `flag` is `--image`, and `tool` a file that a tool read. */
export type AttachmentSource = 'drop' | 'paste' | 'pick' | 'flag' | 'tool'

interface Reference {
  id: string
  /** The SHA-256 of the stored bytes. */
  hash: string
  /** The file's name, with a number added if the session has another by that name. */
  name: string
  /** The size of the stored bytes. */
  bytes: number
  source: AttachmentSource
}

/** It is stored upright, no larger than `MAX_IMAGE_SIDE`, and with no metadata. */
export interface ImageAttachment extends Reference {
  kind: 'image'
  mime: 'image/png' | 'image/jpeg'
  width: number
  height: number
}

/** It is stored as it came. */
export interface DocumentAttachment extends Reference {
  kind: 'document'
  /** Such as `pdf`, `csv` or `text`. */
  format: string
  /** A few words for its chip, such as "12 pages". */
  summary: string
  /** Its text goes to the model with the prompt. */
  short?: true
}

export type Attachment = ImageAttachment | DocumentAttachment

export const isImage = (attachment: Attachment): attachment is ImageAttachment => attachment.kind === 'image'

/** The tools that a chat gets with its first attachment. They then reach nothing else. */
export const ATTACHMENT_TOOLS = ['read', 'search', 'look', 'query']

export const ATTACHMENT_PREFIX = 'attachment:'

/** What a model writes in place of a path. */
export const handleOf = ({ name }: Pick<Attachment, 'name'>): string => `${ATTACHMENT_PREFIX}${name}`

/** A message's own attachments, or the images of a tool's result. */
export function attachmentsOf(message: {
  role: string
  attachments?: Attachment[]
  images?: ImageAttachment[]
}): Attachment[] {
  return message.attachments ?? message.images ?? []
}

/** Such as `shot.png (800 × 600)` or `report.pdf (12 pages)`. */
export function describeAttachment(attachment: Attachment): string {
  return `${attachment.name} (${detailOf(attachment)})`
}

export function detailOf(attachment: Attachment): string {
  return isImage(attachment) ? `${attachment.width} × ${attachment.height}` : attachment.summary
}

/** Why a file of this size cannot be attached, if it cannot. */
export function sizeProblem(bytes: number, name: string): string | null {
  if (bytes === 0) return `${name} is empty.`
  if (bytes <= MAX_ATTACHMENT_BYTES) return null
  const size = formatNumber(Math.ceil(bytes / 1e5) / 10)
  return `${name} is ${size} MB. The limit is ${MAX_ATTACHMENT_BYTES / 1e6} MB.`
}
