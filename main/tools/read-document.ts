/** `read` on a document: as many whole lines as a result holds, then where to go on and what the rest would cost. */
import { FlotillaError } from '../../shared/errors.ts'
import type { ToolResult } from '../../shared/messages.ts'
import { estimateTokens } from '../../shared/tokens.ts'
import { counted, lineRange } from '../../shared/wording.ts'
import { openDocument } from '../documents/cache.ts'
import { SCANNED_CHARS, type Source } from '../documents/content.ts'
import type { Document } from '../documents/document.ts'
import type { ToolContext } from './tool.ts'

type Context = Pick<ToolContext, 'signal' | 'output' | 'maxChars' | 'maxTokens' | 'readingSpeed'>

interface Taken {
  lines: string[]
  /** The parts that the first and the last line lie in. */
  from: number
  to: number
  /** Whether the first line is not its part's first. */
  midway: boolean
  /** What is left of the last part, or null at the document's end. */
  rest: string[] | null
}

/** Kept free for the lines before and after the text. */
const MARGIN_CHARS = 450
const MARGIN_TOKENS = 130

export async function readDocument(
  source: Source,
  range: { first: number; last: number },
  context: Context,
): Promise<ToolResult> {
  const document = await openDocument(source, context)
  const { unit, content } = document
  if (content.parts.length === 0)
    return { status: 'ok', text: `[${source.name} has no ${unit}s.]`, summary: 'empty' }
  const { lines, from, to, midway, rest } = await take(document, source, range, context)
  const { first } = range
  const head = [
    first === 1 && content.note && `[${content.note}]`,
    unit && midway && `[${document.label(from)}, continued]`,
  ]
  const body = [...head.filter(Boolean), ...lines].join('\n')
  if (first === 1 && rest === null)
    return {
      status: 'ok',
      text: body,
      summary: unit ? counted(content.parts.length, unit) : counted(lines.length, 'line'),
    }

  const held = lineRange(first, first + lines.length - 1)
  const parts =
    unit &&
    `${from === to ? `${unit} ${from + 1}` : `${unit}s ${from + 1}-${to + 1}`} of ${content.parts.length}`
  const where = `This is ${held}${parts ? `, from ${parts}` : ''}.`
  if (rest === null)
    return { status: 'ok', text: `${body}\n[${where} It is the end.]`, summary: parts ?? held }
  const { words, time } = costOfRest(document, to, { lines, rest }, context.readingSpeed())
  return {
    status: 'ok',
    text: `${body}\n[${where} read with offset ${first + lines.length} continues, and search finds a passage. ${words}]`,
    summary: `${parts ?? held}${time ? ` · ${time} more` : ''}`,
  }
}

async function take(
  document: Document,
  source: Source,
  { first, last }: { first: number; last: number },
  context: Context,
): Promise<Taken> {
  const taken: Taken = { lines: [], from: 0, to: 0, midway: false, rest: null }
  let [chars, tokens, number] = [MARGIN_CHARS, MARGIN_TOKENS, 0]
  for (const index of document.content.parts.keys()) {
    if (number >= last) return { ...taken, rest: [] }
    const lines = await document.lines(index, source, context)
    for (const [at, line] of lines.entries()) {
      if (++number < first) continue
      chars += line.length + 1
      tokens += estimateTokens(line) + 1
      if (number === first) Object.assign(taken, { from: index, midway: at > 0 })
      else if (number > last || chars > context.maxChars || tokens > context.maxTokens)
        return { ...taken, rest: at > 0 ? lines.slice(at) : [] }
      taken.lines.push(line)
      taken.to = index
    }
  }
  if (first > number)
    throw new FlotillaError(
      'input',
      `${source.name} has ${counted(number, 'line')}, so offset ${first} is past its end.`,
    )
  return taken
}

/** The part that was read shows how many tokens a character of the rest takes. */
function costOfRest(
  document: Document,
  to: number,
  { lines, rest }: { lines: string[]; rest: string[] },
  tokensPerSecond: number | null,
): { words: string; time: string | null } {
  const later = document.content.parts.slice(to + 1)
  const sample = [...lines, ...rest.slice(0, 100)].join('\n')
  const chars = later.reduce(
    (sum, { text, scan }) => sum + (scan ? SCANNED_CHARS : text.length),
    rest.reduce((sum, line) => sum + line.length + 1, 0),
  )
  const tokens = Math.max(1, (chars * estimateTokens(sample)) / (sample.length || 1))
  const { unread, ocrSecs } = document
  const time = tokensPerSecond ? roughly(tokens / tokensPerSecond + unread * (ocrSecs ?? 0)) : null
  const size = `The rest is about ${Math.ceil(Number(tokens.toPrecision(2)))} tokens${time ? `, which take ${time} to read` : ''}.`
  return { words: unread > 0 ? `${size} ${counted(unread, 'page')} of it may need OCR.` : size, time }
}

/** Coarse, so that reading the same part again gives the same result, which the guard against loops looks for. */
function roughly(secs: number): string {
  if (secs < 60) return 'under 1 min'
  return secs < 5400 ? `about ${Math.round(secs / 60)} min` : `about ${(secs / 3600).toFixed(1)} h`
}
