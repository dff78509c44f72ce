import { readdir } from 'node:fs/promises'
import { z } from 'zod'
import { isImage } from '../../shared/attachments.ts'
import { FlotillaError } from '../../shared/errors.ts'
import type { ToolResult } from '../../shared/messages.ts'
import { counted, lineRange } from '../../shared/wording.ts'
import { isDocumentFile } from '../documents/recognise.ts'
import { locate, type Place } from '../guardrails/place.ts'
import { Excerpt, type Gap } from '../workspace/excerpt.ts'
import { describeSize, MAX_TEXT_BYTES, readText } from '../workspace/text-file.ts'
import { PATH_ALIASES, systemText } from './arguments.ts'
import { attachmentAt, sourceOf } from './attached-file.ts'
import { imageResult, readImageFile } from './look.ts'
import { statExisting } from './missing-file.ts'
import { readDocument } from './read-document.ts'
import { seeing } from './seen-files.ts'
import { defineTool } from './tool.ts'

interface Range {
  first: number
  last: number
}

interface Selection {
  excerpt: Excerpt
  /** The last line that the excerpt holds. */
  last: number
  /** Null when the end was not reached. */
  total: number | null
}

const HEAD_SHARE = 0.8

export const read = defineTool({
  name: 'read',
  description: 'Read a file or list a folder.',
  kind: 'read',
  schema: z.object({
    path: systemText,
    offset: z.int().min(0).optional().describe('First line, from 1'),
    limit: z.int().min(1).optional().describe('Number of lines'),
  }),
  aliases: { path: PATH_ALIASES, offset: ['start_line'], limit: ['max_lines', 'num_lines'] },

  async prepare({ path, offset, limit = Number.POSITIVE_INFINITY }, context) {
    const { maxChars, signal } = context
    const first = offset || 1
    const range = { first, last: first + limit - 1 }
    const attached = await attachmentAt(path, context)
    if (attached && isImage(attached)) return { intent: null, act: async () => imageResult(attached) }
    if (attached)
      return { intent: null, act: () => readDocument(sourceOf(attached, context), range, context) }
    const place = await locate(context, path)
    await statExisting(place, context.project)

    async function act(): Promise<ToolResult> {
      const stats = await statExisting(place, context.project)
      if (stats.isFile() && (await isDocumentFile(place))) return readDocument(place, range, context)
      const pieces = stats.isDirectory() ? listing(place) : readText({ ...place, size: stats.size }, signal)
      const selection = await select(pieces, range, maxChars, stats.size > MAX_TEXT_BYTES)
      const { excerpt, last, total } = selection
      if (total === 0) {
        const text = `[${place.name} is an empty ${stats.isDirectory() ? 'folder' : 'file'}.]`
        return { status: 'ok', text, summary: 'empty' }
      }
      if (total !== null && first > total)
        throw new FlotillaError(
          'input',
          `${place.name} has ${counted(total, 'line')}, so offset ${first} is past its end.`,
        )

      const whole = first === 1 && last === total
      const held = `${lineRange(first, last)} of ${total ?? `a ${describeSize(stats.size)} file`}`
      const heading = stats.isDirectory() ? `[${place.name} is a folder. It holds:]\n` : ''
      const footer = whole ? '' : `[This is ${held}.]`
      const room = excerpt.room(context) - heading.length - (footer ? footer.length + 1 : 0)
      const body = excerpt.clip(room, (gap) => describeGap(gap, first), HEAD_SHARE)
      const count = stats.isDirectory() ? counted(last, 'entry', 'entries') : counted(last, 'line')
      return {
        status: 'ok',
        text: heading + body + (footer && !body.endsWith('\n') ? '\n' : '') + footer,
        summary: (whole ? count : held) + (excerpt.length > room ? ', clipped' : ''),
      }
    }
    return {
      intent: { access: { kind: 'read', place }, action: `read ${place.name}` },
      act: async () => (await readImageFile(place, context)) ?? seeing(place, context, act),
    }
  },
})

async function* listing(folder: Place): AsyncGenerator<string> {
  const entries = await readdir(folder.path, { withFileTypes: true })
  yield entries
    .map((entry) => `${entry.name}${entry.isDirectory() ? '/' : ''}\n`)
    .sort()
    .join('')
}

/** A huge file is left as soon as enough has been read, at the price of not knowing its length. */
async function select(
  pieces: AsyncIterable<string>,
  range: Range,
  keep: number,
  huge: boolean,
): Promise<Selection> {
  const excerpt = new Excerpt(keep)
  let line = 1
  let midLine = false
  for await (const piece of pieces) {
    for (let at = 0; at < piece.length; ) {
      const end = piece.indexOf('\n', at) + 1 || piece.length
      if (huge && !midLine && line > range.first && (line > range.last || excerpt.length > keep * HEAD_SHARE))
        return { excerpt, last: line - 1, total: null }
      if (line >= range.first && line <= range.last) excerpt.add(piece.slice(at, end))
      midLine = piece[end - 1] !== '\n'
      if (!midLine) line++
      at = end
    }
  }
  const total = midLine ? line : line - 1
  return { excerpt, last: Math.min(total, range.last), total }
}

function describeGap(gap: Gap, first: number): string {
  const from = gap.firstLine + first - 1
  const to = gap.lastLine + first - 1
  const missing = `Clipped: ${gap.chars} characters of ${lineRange(from, to)} are left out.`
  if (from > first) return `[${missing} read with offset ${from} continues.]`
  // The same offset would only give the same cut again.
  const next = to > from ? `; read with offset ${from + 1} continues` : ''
  return `[${missing} Line ${from} is too long for read; shell can print parts of it${next}.]`
}
