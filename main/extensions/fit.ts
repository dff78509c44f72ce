/** Cuts texts and lists to a number of tokens, and always says what is left out. */
import { estimateTokens } from '../../shared/tokens.ts'

/** Of the room, for the headings of what is left out. */
const OUTLINE_SHARE = 0.25
/** The tokens of the words around them. */
const OUTLINE_WORDS = 12

interface Heading {
  index: number
  level: number
  title: string
}

export interface Source {
  text: string
  /** How `read` gets the rest. Null where the model cannot. */
  path: string | null
  /** The text's first line in its file. */
  firstLine?: number
}

export interface Fitted {
  text: string
  /** Null when the text is whole. */
  cut: { kept: number; lines: number } | null
}

/** Keeps whole lines from the top. The headings further down are named with their lines, so that one read finds a section. */
export function fitText({ text, path, firstLine = 1 }: Source, maxTokens: number): Fitted {
  if (estimateTokens(text) <= maxTokens) return { text: text.trim(), cut: null }
  const lines = text.trimEnd().split('\n')
  const notice = (kept: number): string => {
    const from = firstLine + kept
    const how = path === null ? '' : ` To see them, read ${path} with offset ${from}.`
    return `[Lines ${from} to ${firstLine + lines.length - 1} are left out to fit the window.${how}]`
  }
  const headings = path === null ? [] : headingsOf(lines)
  const room = maxTokens - estimateTokens(notice(lines.length))
  const entryOf = ({ title, index }: Heading): string => `${title} (${firstLine + index})`
  const wanted = headings.reduce((sum, heading) => sum + estimateTokens(entryOf(heading)) + 1, OUTLINE_WORDS)
  const forOutline = headings.length > 0 ? Math.min(wanted, room * OUTLINE_SHARE) : 0
  const kept = Math.min(leading(lines, room - forOutline).length, lines.length - 1)
  const head = lines.slice(0, kept)
  // One long paragraph would otherwise give nothing.
  if (head.join('').trim() === '') head.push(`${startOf(lines[kept] ?? '', room - forOutline - 2)}…`)
  const later = headings.filter(({ index }) => index >= kept)
  const named = (depth: number): string[] => later.filter(({ level }) => level <= depth).map(entryOf)
  const outlineRoom = forOutline - OUTLINE_WORDS
  const all = [6, 3, 2]
    .map(named)
    .find((titles) => titles.length > 0 && leading(titles, outlineRoom).length === titles.length)
  const titles = all ?? leading(named(6), outlineRoom)
  const outline =
    titles.length > 0
      ? `\n[Sections there, with their lines: ${titles.join(', ')}${all ? '' : ' and more'}.]`
      : ''
  return { text: `${head.join('\n').trim()}\n${notice(kept)}${outline}`, cut: { kept, lines: lines.length } }
}

/** As many of the first lines as fit. */
export function leading(lines: string[], maxTokens: number): string[] {
  let left = maxTokens
  const end = lines.findIndex((line) => {
    left -= estimateTokens(line) + 1
    return left < 0
  })
  return end < 0 ? lines : lines.slice(0, end)
}

/** Shares the room out so that the smaller texts stay whole, and the larger get equal parts of the rest. */
export function shareOut(sizes: number[], room: number): number[] {
  let left = room
  for (const [index, size] of sizes.toSorted((a, b) => a - b).entries()) {
    const share = Math.floor(left / (sizes.length - index))
    if (size > share) return sizes.map((each) => Math.min(each, share))
    left -= size
  }
  return sizes
}

function startOf(line: string, maxTokens: number): string {
  let start = line.slice(0, Math.max(0, maxTokens) * 8)
  while (start !== '' && estimateTokens(start) > maxTokens)
    start = start.slice(0, Math.floor(start.length * 0.9))
  return start.toWellFormed()
}

function headingsOf(lines: string[]): Heading[] {
  let fenced = false
  return lines.flatMap((line, index) => {
    if (/^\s*(```|~~~)/.test(line)) fenced = !fenced
    const [, marks, title] = (!fenced && /^(#{1,6}) +(\S.{0,59})/u.exec(line)) || []
    return marks && title ? { index, level: marks.length, title: title.trim() } : []
  })
}
