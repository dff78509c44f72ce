import { z } from 'zod'
import { FlotillaError } from '../../shared/errors.ts'
import { lineRange } from '../../shared/wording.ts'
import { locate } from '../guardrails/place.ts'
import { encodeText, UTF8 } from '../workspace/encoding.ts'
import type { Revision } from '../workspace/file-change.ts'
import { plainLineEnds } from '../workspace/line-ends.ts'
import { nearestPassage } from '../workspace/nearest.ts'
import { findAll, lineNumbers, replaceAt } from '../workspace/replace.ts'
import type { TextFile } from '../workspace/text-file.ts'
import { PATH_ALIASES, systemText } from './arguments.ts'
import { changeStep } from './change-step.ts'
import { statExisting } from './missing-file.ts'
import { defineTool } from './tool.ts'

interface Edit {
  name: string
  old: string
  replacement: string
  all: boolean
  /** False where reading the file takes an approval: an error must not reveal its text. */
  quotable: boolean
}

const MAX_LINES_NAMED = 10
/** A shorter `new` is likely to be in the file by chance. */
const MIN_TELLING_CHARS = 8

export const edit = defineTool({
  name: 'edit',
  description: 'Replace exact text in a file that you have read.',
  kind: 'write',
  schema: z.object({
    path: systemText,
    old: z.string(),
    new: z.string(),
    all: z.boolean().optional().describe('Replace every match'),
  }),
  aliases: {
    path: PATH_ALIASES,
    old: ['old_string', 'old_str', 'old_text', 'search', 'find'],
    new: ['new_string', 'new_str', 'new_text', 'replace', 'replacement'],
    all: ['replace_all'],
  },

  async prepare(args, context) {
    const place = await locate(context, args.path)
    if (args.old !== '') await statExisting(place, context.project)
    const request = {
      name: place.name,
      old: args.old.replaceAll('\r\n', '\n'),
      replacement: args.new.replaceAll('\r\n', '\n'),
      all: args.all ?? false,
      quotable: context.guard.mayQuote(place),
    }
    if (request.old === request.replacement) fail('old and new are the same, so there is nothing to change.')
    return changeStep('edit', place, context, (file) => revise(file, request))
  },
})

function revise(file: TextFile | null, request: Edit): Revision {
  const { name, old, replacement, all } = request
  const before = file?.text ?? ''
  const plain = plainLineEnds(before)
  if (old === '' && plain !== '') fail(`old is empty. It must be text that is in ${name}.`)
  const starts = old === '' ? [0] : findAll(plain, old, !all)
  if (starts.length === 0) fail(noMatch(plain, request))
  if (starts.length > 1 && !all) {
    const found = `old matches ${starts.length} times in ${name}${request.quotable ? `, at ${where(plain, starts)}` : ''}`
    fail(`${found}. Nothing was changed. A longer old picks one match; all: true replaces every one.`)
  }
  const text = replaceAt(before, starts, old.length, replacement)
  const bytes =
    encodeText(text, file?.encoding ?? UTF8) ??
    fail(`${name} is in a legacy 8-bit encoding that cannot hold the characters of new. Nothing was changed.`)
  const count = starts.length > 1 ? ` (${starts.length} matches)` : ''
  return {
    text,
    bytes,
    report: file ? `Edited ${name} at ${where(plain, starts)}${count}.` : `Created ${name}.`,
  }
}

function noMatch(plain: string, { name, old, replacement, quotable }: Edit): string {
  const facts = [`old is not in ${name}. Nothing was changed.`]
  if (!quotable) return facts.join(' ')
  if (plain === '') facts.push('The file is empty.')
  const done = replacement.trim().length >= MIN_TELLING_CHARS ? findAll(plain, replacement, false) : []
  if (done.length > 0) facts.push(`new is already at ${where(plain, done)}.`)
  const near = nearestPassage(plain, old)
  if (near) {
    const squeezed = (text: string): string => text.replace(/\s+/g, '')
    const spacing = squeezed(near.text).includes(squeezed(old)) ? ', and differs only in whitespace' : ''
    facts.push(`The nearest text is at ${lineRange(near.firstLine, near.lastLine)}${spacing}:\n${near.text}`)
  }
  return facts.join(' ')
}

function where(plain: string, starts: number[]): string {
  const lines = [...new Set(lineNumbers(plain, starts))]
  const more = lines.length > MAX_LINES_NAMED ? ` and ${lines.length - MAX_LINES_NAMED} more` : ''
  return `${lines.length === 1 ? 'line' : 'lines'} ${lines.slice(0, MAX_LINES_NAMED).join(', ')}${more}`
}

function fail(message: string): never {
  throw new FlotillaError('input', message)
}
