/** A server's answer as a tool's result: text, resources and structured content as text, and images into the store. */
import { z } from 'zod'
import { type ImageAttachment, MAX_ATTACHMENTS } from '../../../shared/attachments.ts'
import { messageOf } from '../../../shared/errors.ts'
import type { ToolResult } from '../../../shared/messages.ts'
import { counted } from '../../../shared/wording.ts'

type KeepImage = (bytes: Buffer) => Promise<ImageAttachment>

const text = z.string().optional().catch(undefined)
const partSchema = z.object({ text, data: text, blob: text, mimeType: text, uri: text })
const blockSchema = partSchema.extend({
  type: text,
  name: text,
  description: text,
  resource: partSchema.optional(),
})
const answerSchema = z
  .object({
    content: z.array(blockSchema.catch({})).catch([]),
    structuredContent: z.unknown().optional(),
    isError: z.boolean().catch(false),
  })
  .catch({ content: [], isError: true })

export async function resultOf(answer: unknown, keepImage: KeepImage): Promise<ToolResult> {
  const { content, structuredContent, isError } = answerSchema.parse(answer)
  const images: ImageAttachment[] = []

  async function image(base64: string): Promise<string> {
    if (images.length >= MAX_ATTACHMENTS)
      return `[An image is left out: a result holds ${MAX_ATTACHMENTS} at most.]`
    try {
      const kept = await keepImage(Buffer.from(base64, 'base64'))
      images.push(kept)
      return `[Image: ${kept.name}]`
    } catch (error) {
      return `[An image is left out. ${messageOf(error)}]`
    }
  }

  async function wording(block: z.infer<typeof blockSchema>): Promise<string> {
    const { type, resource, uri, name, description } = block
    if (type === 'text') return block.text ?? ''
    if (type === 'image') return image(block.data ?? '')
    if (type === 'resource_link') return `[Link: ${[uri, name, description].filter(Boolean).join(' · ')}]`
    if (resource === undefined) return `[Left out: ${block.mimeType ?? type ?? 'unknown'} content.]`
    const { mimeType = 'binary', blob = '' } = resource
    const head = `[Resource: ${resource.uri}]`
    if (resource.text !== undefined) return `${head}\n${resource.text}`
    if (/^text\/|json|xml/.test(mimeType)) return `${head}\n${Buffer.from(blob, 'base64')}`
    if (mimeType.startsWith('image/')) return `${head}\n${await image(blob)}`
    return `${head}\n[Left out: ${counted(Buffer.byteLength(blob, 'base64'), 'byte')} of ${mimeType}.]`
  }

  const lines: string[] = []
  for (const block of content) lines.push(await wording(block))
  if (structuredContent != null && !repeats(structuredContent, content))
    lines.push(JSON.stringify(structuredContent))
  const said = lines.join('\n')
  const size =
    images.length > 0 ? counted(images.length, 'image') : counted(said.trimEnd().split('\n').length, 'line')
  return {
    status: isError ? 'error' : 'ok',
    text: said || (isError ? 'The tool failed, and did not say why.' : '[No output.]'),
    summary: isError ? 'failed' : size,
    ...(images.length > 0 && { images }),
  }
}

/** Most servers send the same thing twice, once for clients that know no structured content. */
function repeats(structured: unknown, content: z.infer<typeof blockSchema>[]): boolean {
  const said = content.flatMap((block) => [block, block.resource ?? {}].flatMap(Object.values)).join('\n')
  const isSaid = (value: unknown): boolean =>
    typeof value === 'object' && value !== null
      ? Object.values(value).every(isSaid)
      : said.includes(String(value)) || said.includes(JSON.stringify(value))
  return content.length > 0 && isSaid(structured)
}
