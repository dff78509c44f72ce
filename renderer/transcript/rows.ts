/** The rows of the transcript's list. A long reply has many, so that only those near the view are parsed and drawn. */
import type { TranscriptItem } from '../../shared/transcript.ts'
import { splitMarkdown } from './split-markdown.ts'

/** A reply's first row is this long, so that most have no other. */
const FIRST_ROW_CHARS = 3000
/** The list draws a screenful of rows of one line before it has measured them, so the later ones are short. */
const ROW_CHARS = 400

export interface Row {
  key: string
  item: TranscriptItem
  /** Its share of a reply's Markdown. */
  pieces: readonly string[]
  first: boolean
  last: boolean
}

const known = new WeakMap<TranscriptItem, Row[]>()

export function rowsOf(item: TranscriptItem): Row[] {
  const rows = known.get(item) ?? cut(item)
  known.set(item, rows)
  return rows
}

function cut(item: TranscriptItem): Row[] {
  const groups: string[][] = [[]]
  let room = FIRST_ROW_CHARS
  let afterHeading = false
  for (const piece of item.kind === 'text' ? splitMarkdown(item.text) : []) {
    if (room <= 0 && !afterHeading) {
      groups.push([])
      room = ROW_CHARS
    }
    groups.at(-1)?.push(piece)
    room -= piece.length
    afterHeading = piece.length < ROW_CHARS && piece.startsWith('#')
  }
  return groups.map((pieces, index) => ({
    key: index === 0 ? item.key : `${item.key}:${index}`,
    item,
    pieces,
    first: index === 0,
    last: index === groups.length - 1,
  }))
}
