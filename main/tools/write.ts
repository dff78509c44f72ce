import { z } from 'zod'
import { FlotillaError } from '../../shared/errors.ts'
import { locate } from '../guardrails/place.ts'
import { encodeText } from '../workspace/encoding.ts'
import type { Revision } from '../workspace/file-change.ts'
import { countLines, restoreLineEnds, usualLineEnd } from '../workspace/line-ends.ts'
import type { TextFile } from '../workspace/text-file.ts'
import { PATH_ALIASES, systemText } from './arguments.ts'
import { changeStep } from './change-step.ts'
import { defineTool } from './tool.ts'
import { counted } from './wording.ts'

export const write = defineTool({
  name: 'write',
  description: 'Create a file or replace all of it.',
  kind: 'write',
  schema: z.object({ path: systemText, content: z.string() }),
  aliases: { path: PATH_ALIASES, content: ['contents', 'text', 'file_text'] },

  async prepare({ path, content }, context) {
    if (path.endsWith('/'))
      throw new FlotillaError('input', `${path} names a folder. Writing a file creates its folders.`)
    const place = await locate(context, path)
    return changeStep('overwrite', place, context, (file) => rewrite(file, content, place.name))
  },
})

function rewrite(file: TextFile | null, content: string, name: string): Revision {
  const size = counted(countLines(content), 'line')
  if (!file) return { text: content, bytes: Buffer.from(content), report: `Created ${name} (${size}).` }

  const bare = file.encoding.bom ? content.replace(/^\ufeff/, '') : content
  const lineEnd = usualLineEnd(file.text)
  const text = lineEnd ? restoreLineEnds(file.text, bare.replaceAll('\r\n', '\n'), lineEnd) : bare
  const bytes = encodeText(text, file.encoding)
  if (!bytes) {
    const report = `Wrote ${name} (${size}) as UTF-8, since its old encoding cannot hold this text.`
    return { text, bytes: Buffer.from(text), report }
  }
  return {
    text,
    bytes,
    report: text === file.text ? `${name} already has this content.` : `Wrote ${name} (${size}).`,
  }
}
