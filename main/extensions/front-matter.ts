/** The YAML between two `---` lines at the top of a Markdown file, as people write it. */
import { parseDocument } from 'yaml'

export interface FrontMatter {
  /** By lower-case key. Nested values are left out. */
  fields: Map<string, string>
  body: string
  /** The body's first line in the file, from 1. */
  bodyLine: number
}

/** YAML's check for repeated keys takes time with the square of their number. */
const MAX_CHARS = 20_000
const OPENING = /^\s*-{3,}\s*$/
const CLOSING = /^(-{3,}|\.\.\.)\s*$/
/** Blank lines and a licence's comment may stand above it. */
const PREAMBLE = /^\s*(?:<!--[\s\S]*?-->\s*)?/
const PAIR = /^([\w-]+)\s*:[ \t]*(\S.*)$/
/** What YAML reads well or rightly refuses: a block, a comment, or text in quotes, closed or not. */
const NOT_PLAIN = /^([|>][-+\d]*\s*(#.*)?|#.*|"([^"\\]|\\.)*("\s*(#.*)?)?|'([^']|'')*('\s*(#.*)?)?)$/

export function parseFrontMatter(text: string): FrontMatter | { problem: string } {
  const lines = text.split('\n')
  const start = (PREAMBLE.exec(text)?.[0] ?? '').split('\n').length - 1
  if (!OPENING.test(lines[start] ?? '')) return { fields: new Map(), body: text, bodyLine: 1 }
  const end = lines.findIndex((line, index) => index > start && CLOSING.test(line))
  if (end < 0)
    return { problem: `Line ${start + 1}: the front matter that begins here has no closing --- line.` }
  const own = lines.slice(start + 1, end).map((line) => line.replaceAll('\u00a0', ' '))
  if (own.join('\n').length > MAX_CHARS)
    return {
      problem: `Line ${start + 1}: the front matter that begins here has more than 20,000 characters.`,
    }
  const strict = fieldsOf(own)
  const read = strict instanceof Map ? strict : fieldsOf(quoted(own))
  if (!(read instanceof Map)) return { problem: `Line ${start + 1 + read.line}: ${read.why}` }
  return { fields: read, body: lines.slice(end + 1).join('\n'), bodyLine: end + 2 }
}

function fieldsOf(lines: string[]): Map<string, string> | { line: number; why: string } {
  const source = lines.join('\n')
  const document = parseDocument(source, { schema: 'failsafe', prettyErrors: false, logLevel: 'silent' })
  const [error] = document.errors
  if (error) {
    const open = lines.findIndex((line) => /^[\w-]+:\s*("[^"]*|'[^']*)$/.test(line))
    // YAML finds a missing quote only at the end of the text.
    if (error.code === 'MISSING_CHAR' && open >= 0)
      return { line: open + 1, why: 'the quote is never closed.' }
    return { line: source.slice(0, error.pos[0]).split('\n').length, why: `${error.message}.` }
  }
  const unlike = { line: 1, why: 'the front matter must be lines such as "description: What it is for".' }
  let value: unknown
  try {
    value = document.toJS({ mapAsMap: true }) ?? new Map()
  } catch {
    return unlike
  }
  if (!(value instanceof Map)) return unlike
  const fields = new Map<string, string>()
  for (const [key, field] of value) {
    const text = Array.isArray(field) ? `[${field.join(', ')}]` : field
    if (typeof text === 'string') fields.set(String(key).toLowerCase(), text.replace(/\s+/g, ' ').trim())
  }
  return fields
}

/** Puts each plain value in quotes, since people leave colons and brackets in them. Every line keeps its number. */
function quoted(lines: string[]): string[] {
  const mended = [...lines]
  for (const [index, line] of lines.entries()) {
    const [, key, value] = PAIR.exec(line) ?? []
    if (value === undefined || NOT_PLAIN.test(value)) continue
    const parts = [value]
    for (let next = index + 1; /^\s+[^\s#]/.test(lines[next] ?? ''); next++) {
      parts.push(lines[next] ?? '')
      mended[next] = ''
    }
    mended[index] = `${key}: ${JSON.stringify(parts.join(' '))}`
  }
  return mended
}

/** The first line of prose, else the first heading. */
export function firstLineOf(markdown: string): string {
  const lines = markdown
    .replace(/<!--[\s\S]*?(-->|$)/g, '')
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => /[\p{L}\p{N}]/u.test(line) && !line.startsWith('```'))
  return (lines.find((line) => !line.startsWith('#')) ?? lines[0] ?? '').replace(/^(#+|[-*>]) +/, '')
}

/** A name that can follow a `/`, and be a file's name on every system. */
export function slugOf(text: string, maxWords = 12): string {
  const words =
    text
      .normalize()
      .toLowerCase()
      .match(/[\p{L}\p{M}\p{N}_]+/gu) ?? []
  return [...words.slice(0, maxWords).join('-')].slice(0, 64).join('')
}
