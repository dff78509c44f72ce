import { open, readFile } from 'node:fs/promises'
import { z } from 'zod'
import { handleOf, type ImageAttachment, isImage } from '../../shared/attachments.ts'
import { FlotillaError } from '../../shared/errors.ts'
import type { ToolResult } from '../../shared/messages.ts'
import { denied } from '../guardrails/approval.ts'
import { locate, type Place } from '../guardrails/place.ts'
import { imageFormat } from '../images/header.ts'
import { checkSize } from '../images/prepare-image.ts'
import { PATH_ALIASES, systemText } from './arguments.ts'
import { statExisting } from './missing-file.ts'
import { defineTool, type Step, type ToolContext } from './tool.ts'

const MAX_QUESTION_CHARS = 1_000
const HEADER_BYTES = 64

/** It only fetches the image. The kernel then gives the model the image itself, or its reading. */
export const look = defineTool({
  name: 'look',
  description: 'Look at an image file or attachment.',
  kind: 'read',
  schema: z.object({ image: systemText, question: z.string().optional() }),
  aliases: { image: ['path', ...PATH_ALIASES, 'image_path', 'attachment'], question: ['prompt', 'query'] },

  async prepare({ image, question: asked = '' }, context) {
    const question = asked.trim() || undefined
    if (asked.length > MAX_QUESTION_CHARS)
      throw new FlotillaError('input', `The question is longer than ${MAX_QUESTION_CHARS} characters.`)
    const attached = (bare: boolean): Step | null => {
      const attachment = context.attachments.resolve(image, { bare })
      if (attachment === null) return null
      if (!isImage(attachment))
        throw new FlotillaError('input', `${handleOf(attachment)} is not an image. read shows its text.`)
      return { intent: null, act: async () => imageResult(attachment, question) }
    }
    const named = attached(false)
    if (named) return named

    const place = await locate(context, image)
    const forbidden = context.guard.forbids('read', place)
    if (forbidden) return { intent: null, act: async () => denied(forbidden.why, forbidden.rule) }
    try {
      await statExisting(place, context.project)
    } catch (error) {
      const bare = attached(true)
      if (bare) return bare
      throw error
    }
    return {
      intent: { access: { kind: 'read', place }, action: `look at ${place.name}` },
      async act() {
        const result = await readImageFile(place, context, question)
        if (result) return result
        throw new FlotillaError('input', `${place.name} is not an image. read shows what it holds.`)
      },
    }
  },
})

/** Null unless the file's bytes are an image's, whatever its name. */
export async function readImageFile(
  place: Place,
  context: ToolContext,
  question?: string,
): Promise<ToolResult | null> {
  const stats = await statExisting(place, context.project)
  if (!stats.isFile() || imageFormat(await headOf(place.path)) === null) return null
  checkSize(stats.size, place.name)
  const image = await context.attachments.addImage(await readFile(place.path), place.name, context.signal)
  return {
    ...imageResult(image, question),
    text: `${place.name} is an image. It follows as ${handleOf(image)}.`,
  }
}

export function imageResult(image: ImageAttachment, question?: string): ToolResult {
  return {
    status: 'ok',
    text: `${handleOf(image)} follows.`,
    summary: `${image.width} × ${image.height}`,
    images: [image],
    ...(question && { question }),
  }
}

async function headOf(path: string): Promise<Buffer> {
  const file = await open(path)
  try {
    const { buffer, bytesRead } = await file.read(Buffer.alloc(HEADER_BYTES), 0, HEADER_BYTES, 0)
    return buffer.subarray(0, bytesRead)
  } finally {
    await file.close()
  }
}
