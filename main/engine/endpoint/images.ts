/** Images in a request, and how a server says that it takes none. */
import { APIError } from 'openai'
import type { ChatCompletionContentPart } from 'openai/resources/chat/completions'
import { handleOf } from '../../../shared/attachments.ts'
import { FlotillaError } from '../../../shared/errors.ts'
import type { Message } from '../../../shared/messages.ts'
import { unreadImages } from '../../../shared/vision.ts'

/** Servers word it in many ways, and some fail in the template or the parser without a word of images. */
const STATUSES = [400, 413, 415, 422, 500]
const TAKES_NONE =
  /(image|vision|multi-?modal).{0,60}(not |un)(supported|allowed|enabled)|(not|n't|only) (a |support\w* ).{0,40}(image|vision|multi-?modal)|image_url is only|required for image|mmproj|content.{0,30}(be|valid) (a )?string/i

/** Each message's images, with the names that `look` knows them by. */
export function imageParts(
  messages: Message[],
  data: ReadonlyMap<string, string> | undefined,
): Map<Message, ChatCompletionContentPart[]> {
  const parts = new Map<Message, ChatCompletionContentPart[]>()
  for (const { image, message } of data?.size ? unreadImages(messages) : []) {
    const url = data?.get(image.hash)
    if (url === undefined) continue
    const label = image.name ? [{ type: 'text', text: `[The image ${handleOf(image)}]` } as const] : []
    parts.set(message, [...(parts.get(message) ?? []), ...label, { type: 'image_url', image_url: { url } }])
  }
  return parts
}

/** Of a request that had images: `always` if the model takes none, `now` if they may be the cause, else null. */
export function imageRefusal(error: unknown): 'always' | 'now' | null {
  const cause = error instanceof FlotillaError && error.kind === 'endpoint' ? error.cause : null
  if (!(cause instanceof APIError)) return null
  if (TAKES_NONE.test(cause.message)) return 'always'
  return STATUSES.includes(cause.status ?? 0) ? 'now' : null
}
