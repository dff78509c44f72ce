const OPENS_FENCE = /^( {0,3})(`{3,}(?![^`\n]*`)|~{3,})/
const CLOSES_FENCE = /^ {0,3}(`{3,}|~{3,})\s*$/
/** A line that, after a blank one, may still belong to the block before it. */
const CONTINUES = /^(\s|[-*+](\s|$)|\d+([.)]|$))/
const DEFINITION = /^ {0,3}\[[^\]\n]+\]:/
const TABLE_RULE = /^[\s:|]*-[\s:|-]*$/

/** More than this takes too long to parse in one frame. */
export const MAX_PIECE_CHARS = 4000
/** Up to this length, a text whose links or footnotes are defined apart is parsed whole. */
const MAX_WHOLE_CHARS = 10_000

interface Fence {
  marker: string
  indented: boolean
  /** Where its first line starts. */
  offset: number
}

/**
 * Cuts Markdown where each piece reads the same alone as in the whole, so that a growing reply
 * is parsed again only from its last piece. A block that is too long is cut all the same, at a line,
 * and a long fence becomes a piece of its own.
 */
export function splitMarkdown(text: string): string[] {
  const pieces: string[] = []
  let start = 0
  let offset = 0
  let fence: Fence | null = null
  let previous = 'text'
  let unsure = false
  /** The first two lines of the table that is being read, and what goes in front of the piece. */
  let tableHead = ''
  let lead = ''

  function cutAt(end: number, nextLead = ''): void {
    if (end > start) pieces.push(lead + text.slice(start, end))
    start = Math.max(start, end)
    lead = nextLead
  }

  for (const line of text.split('\n')) {
    const blank = line.trim() === ''
    const next = offset + line.length + 1
    if (fence) {
      // This line ends an indented fence only if that is in a list. Only a parser can tell, so cut no more.
      unsure ||= fence.indented && /^\S/.test(line)
      const long = next - fence.offset > MAX_PIECE_CHARS
      if (long) cutAt(fence.offset)
      if (CLOSES_FENCE.exec(line)?.[1]?.startsWith(fence.marker)) {
        if (long) cutAt(next)
        fence = null
      }
    } else {
      const [, indent, marker] = OPENS_FENCE.exec(line) ?? []
      if (blank || marker) tableHead = ''
      const over = offset - start - MAX_PIECE_CHARS
      if (!unsure && previous.trim() === '' && !blank && !CONTINUES.test(line)) cutAt(offset)
      else if (!blank && over > (/^\S/.test(line) ? 0 : MAX_PIECE_CHARS)) cutAt(offset, tableHead)
      if (marker) fence = { marker, indented: indent !== '', offset }
      else if (DEFINITION.test(line)) {
        // It reaches across blocks. In a text too long for that it shows as it was written.
        if (text.length <= MAX_WHOLE_CHARS) return [text]
        cutAt(offset + line.indexOf('['), '\\')
      } else if (line.includes('|') && TABLE_RULE.test(line)) tableHead = `${previous}\n${line}\n`
      for (let from = offset; next - from > 2 * MAX_PIECE_CHARS; from = start) cutAt(breakIn(text, from))
    }
    previous = line
    offset = next
  }
  if (unsure && text.length <= MAX_WHOLE_CHARS && new RegExp(DEFINITION, 'm').test(text)) return [text]
  return [...pieces, lead + text.slice(start)]
}

/** Where to cut an endless line: after a space if there is one, and never within a character. */
function breakIn(text: string, from: number): number {
  const part = text.slice(from, from + MAX_PIECE_CHARS)
  return from + (part.lastIndexOf(' ') + 1 || part.replace(/[\ud800-\udbff]$/, '').length)
}

/** The code of a piece that is one long fence, which needs no parser. */
export function longFence(piece: string): { language: string; code: string } | null {
  const [opening, indent, marker] = OPENS_FENCE.exec(piece) ?? []
  const bodyStart = piece.indexOf('\n') + 1
  if (piece.length <= MAX_PIECE_CHARS || !opening || !marker || bodyStart === 0) return null
  const body = piece.slice(bodyStart)
  const closing = new RegExp(`^ {0,3}${marker}${marker[0]}*[ \\t\\r]*$`, 'm').exec(body)
  if (closing && body.slice(closing.index + closing[0].length).trim() !== '') return null
  const code = body.slice(0, closing?.index).replace(/\r?\n$/, '')
  return {
    language: /[^\s,]+/.exec(piece.slice(opening.length, bodyStart))?.[0] ?? '',
    code: indent ? code.replace(new RegExp(`^ {1,${indent.length}}`, 'gm'), '') : code,
  }
}
