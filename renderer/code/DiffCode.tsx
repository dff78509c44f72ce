import { type ReactNode, useEffect, useState } from 'react'
import { colour } from './colour.ts'
import type { Span } from './highlight.ts'
import type { DiffLine } from './parse-diff.ts'

/** Code is coloured a block at a time as it comes into view, so that a long diff never holds up the window. */
const BLOCK_LINES = 60
const SETTLE_MS = 80
/** A minified file is one line, which no window could lay out. */
const MAX_LINE_CHARS = 2_000

/** Neighbouring lines of one side of a diff. */
interface Block {
  language: string
  lines: string[]
  colouring?: Promise<void>
  spans?: Span[][]
}

export interface CodeLine extends DiffLine {
  block: Block
  /** Its place in the block. */
  at: number
}

export function withBlocks(lines: DiffLine[], path: string): CodeLine[] {
  const language = path.split(/[\\/.]/).at(-1) ?? ''
  let before: Block = { language, lines: [] }
  let after: Block = { language, lines: [] }
  return lines.map((whole) => {
    const long = whole.text.length > MAX_LINE_CHARS
    const line = long ? { ...whole, text: `${whole.text.slice(0, MAX_LINE_CHARS)}…` } : whole
    if (line.kind === 'hunk' || before.lines.length === BLOCK_LINES) before = { language, lines: [] }
    if (line.kind === 'hunk' || after.lines.length === BLOCK_LINES) after = { language, lines: [] }
    if (line.kind === 'hunk' || line.kind === 'remark')
      return { ...line, block: { language: '', lines: [] }, at: 0 }
    if (line.kind === 'same') before.lines.push(line.text)
    const block = line.kind === 'removed' ? before : after
    return { ...line, block, at: block.lines.push(line.text) - 1 }
  })
}

export function DiffCode({ line: { block, at, text } }: { line: CodeLine }): ReactNode {
  const [, setColoured] = useState<Block | null>(null)

  useEffect(() => {
    if (block.spans || !block.language) return
    const timer = setTimeout(async () => {
      block.colouring ??= colourBlock(block)
      await block.colouring
      setColoured(block)
    }, SETTLE_MS)
    return () => clearTimeout(timer)
  }, [block])

  return (
    <code>
      {block.spans?.[at]?.map((span) => (
        <span key={span.offset} style={{ color: span.color }}>
          {span.text}
        </span>
      )) ?? text}
    </code>
  )
}

async function colourBlock(block: Block): Promise<void> {
  const spans = await colour(block.lines.join('\n'), block.language)
  if (spans === null) return
  const lines: Span[][] = [[]]
  for (const span of spans) {
    for (const [index, text] of span.text.split('\n').entries()) {
      if (index > 0) lines.push([])
      if (text) lines.at(-1)?.push({ ...span, text })
    }
  }
  block.spans = lines
}
