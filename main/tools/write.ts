import { z } from 'zod'
import { FlotillaError } from '../../shared/errors.ts'
import { counted } from '../../shared/wording.ts'
import { locate } from '../guardrails/place.ts'
import { encodeText } from '../workspace/encoding.ts'
import type { Revision } from '../workspace/file-change.ts'
import { countLines, plainLineEnds, restoreLineEnds, usualLineEnd } from '../workspace/line-ends.ts'
import { replaceAt } from '../workspace/replace.ts'
import type { TextFile } from '../workspace/text-file.ts'
import { PATH_ALIASES, systemText } from './arguments.ts'
import { changeStep } from './change-step.ts'
import { checkNothingDropped } from './dropped-definitions.ts'
import { defineTool } from './tool.ts'

export const write = defineTool({
  name: 'write',
  description: 'Create a file or replace all of it.',
  kind: 'write',
  schema: z.object({
    path: systemText,
    content: z.string(),
    append: z.boolean().optional().describe('Add to the end'),
  }),
  aliases: { path: PATH_ALIASES, content: ['contents', 'text', 'file_text'] },

  async prepare({ path, content, append }, context) {
    if (path.endsWith('/'))
      throw new FlotillaError('input', `${path} names a folder. Writing a file creates its folders.`)
    const place = await locate(context, path)
    if (append) return changeStep('edit', place, context, (file) => extend(file, content, place.name))
    return changeStep('overwrite', place, context, (file) => {
      if (file && context.readFirst && context.guard.mayQuote(place))
        checkNothingDropped(place.name, file.text, content)
      // A first look does not show how a file ends, so a model that rewrites it cannot know.
      const unended = context.readFirst && /[^\n]$/.test(content) && file?.text.endsWith('\n')
      return rewrite(file, unended ? `${content}\n` : content, place.name)
    })
  },
})

/** The content goes on lines of its own. */
function extend(file: TextFile | null, content: string, name: string): Revision {
  if (!file || content === '') return rewrite(file, file?.text ?? content, name)
  const before = plainLineEnds(file.text)
  const added = content.replaceAll('\r\n', '\n')
  const start = before === '' || before.endsWith('\n') || added.startsWith('\n') ? '' : '\n'
  const ending = before.endsWith('\n') && !added.endsWith('\n') ? '\n' : ''
  const text = replaceAt(file.text, [before.length], 0, start + added + ending)
  const bytes = encodeText(text, file.encoding)
  if (!bytes)
    throw new FlotillaError(
      'input',
      `${name} is in a legacy 8-bit encoding that cannot hold this text. Nothing was changed.`,
    )
  return { text, bytes, report: `Added ${counted(countLines(content), 'line')} to the end of ${name}.` }
}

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
