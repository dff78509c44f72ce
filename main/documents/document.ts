/** A parsed document as numbered lines. A scanned page goes through OCR when a reader first comes to it. */
import { PART_NAMES } from '../../shared/documents.ts'
import { messageOf } from '../../shared/errors.ts'
import { runIsolated } from '../isolate/isolate.ts'
import { firstChars } from '../workspace/excerpt.ts'
import type { Content, Source } from './content.ts'

/** Whoever waits for a document. */
export interface Reader {
  signal: AbortSignal
  /** Says what is being done. */
  output(text: string): void
}

/** Longer lines are broken, so that every line fits a result, and a match is short. */
const MAX_LINE_CHARS = 280
const OCR_TIMEOUT_MS = 120_000

export class Document {
  readonly content: Content
  /** How long the last scanned page took. */
  ocrSecs: number | null = null
  readonly #lines = new Map<number, string[]>()

  constructor(content: Content) {
    this.content = content
  }

  /** Such as `page`. Plain text has no parts. */
  get unit(): string | null {
    return this.content.format === 'text' ? null : PART_NAMES[this.content.format]
  }

  /** The scanned pages that OCR has yet to read. */
  get unread(): number {
    return this.content.parts.filter((_, index) => this.needsOcr(index)).length
  }

  needsOcr(index: number): boolean {
    return this.content.parts[index]?.scan === true && !this.#lines.has(index)
  }

  /** Such as `Sheet 2: Costs`. */
  label(index: number): string {
    const title = this.content.parts[index]?.title
    const unit = this.unit ?? ''
    return `${unit.charAt(0).toUpperCase()}${unit.slice(1)} ${index + 1}${title ? `: ${title}` : ''}`
  }

  /** A part's lines, of which the first names it. They never change, so line numbers hold between calls. */
  async lines(index: number, source: Source, reader: Reader): Promise<string[]> {
    const { text = '', scan } = this.content.parts[index] ?? {}
    if (this.unit === null) return this.#lines.get(index) ?? this.#keep(index, linesOf(text))
    const known = this.#lines.get(index)
    if (known) return known
    const seen = scan ? await this.#recognise(index + 1, source, reader) : ''
    const body = linesOf(`${seen}\n${text}`).filter((line) => line.trim() !== '')
    const remark = body.length === 0 ? ', no text found' : seen.trim() ? ', scanned: OCR can misread' : ''
    return this.#keep(index, [`[${this.label(index)}${remark}]`, ...body])
  }

  #keep(index: number, lines: string[]): string[] {
    this.#lines.set(index, lines)
    return lines
  }

  async #recognise(page: number, { path, name }: Source, { signal, output }: Reader): Promise<string> {
    output(`Reading scanned page ${page} of ${this.content.parts.length} in ${name} with OCR`)
    const started = performance.now()
    try {
      const options = { doing: `OCR of page ${page}`, signal, timeoutMs: OCR_TIMEOUT_MS }
      const text = await runIsolated('recognise-page', { path, name, page }, options)
      if (text) this.ocrSecs = (performance.now() - started) / 1000
      return text
    } catch (error) {
      signal.throwIfAborted()
      // One bad page must not hide those after it.
      return `[This page could not be read: ${messageOf(error)}]`
    }
  }
}

function linesOf(text: string): string[] {
  return text
    .replace(/\r?\n$/, '')
    .replaceAll('\0', '')
    .split(/\r\n?|\n/)
    .flatMap((line) => (line.length > MAX_LINE_CHARS ? wrap(line) : line))
}

function wrap(line: string): string[] {
  const lines: string[] = []
  for (let at = 0; at < line.length; ) {
    const most = firstChars(line.slice(at, at + MAX_LINE_CHARS), MAX_LINE_CHARS)
    const last = at + MAX_LINE_CHARS >= line.length
    // After a sentence, where it is least likely to part a phrase that someone searches for.
    const end = ['. ', ' ']
      .map((mark) => most.lastIndexOf(mark) + mark.length)
      .find((cut) => cut > MAX_LINE_CHARS / 4)
    const piece = last ? line.slice(at) : most.slice(0, end)
    lines.push(piece.trimEnd())
    at += piece.length
  }
  return lines
}
