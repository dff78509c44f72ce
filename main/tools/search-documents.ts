/** The part of `search` that looks into documents. ripgrep matches their text, so a pattern means the same in both. */
import { messageOf } from '../../shared/errors.ts'
import { openDocument } from '../documents/cache.ts'
import type { Source } from '../documents/content.ts'
import type { Document, Reader } from '../documents/document.ts'
import { matchLines, type Pattern } from '../workspace/ripgrep.ts'

const MAX_NAMED = 5

export class DocumentSearch {
  readonly #failures = new Map<string, string>()
  readonly #unfinished = new Set<string>()

  /** What was not searched, and why. */
  get notes(): string[] {
    const failures = [...this.#failures.values()]
    const names = [...this.#unfinished]
    const some = (all: string[], separator: string): string =>
      all.slice(0, MAX_NAMED).join(separator) +
      (all.length > MAX_NAMED ? ` (and ${all.length - MAX_NAMED} more)` : '')
    return [
      ...(failures.length > 0 ? [`Not searched: ${some(failures, ' ')}`] : []),
      ...(names.length > 0
        ? [`Not searched to the end: ${some(names, ', ')}. What was read is kept for the next search.`]
        : []),
    ]
  }

  async *matches(sources: Source[], pattern: Pattern, reader: Reader): AsyncGenerator<string> {
    for (const { name } of sources) this.#unfinished.add(name)
    const scans: [Source, Document][] = []
    for (const source of sources) {
      const document = await this.#open(source, reader)
      // OCR may use up the time, so it comes after all that is quick.
      if (document?.unread) scans.push([source, document])
      else if (document) yield* this.#within(source, document, pattern, reader)
    }
    for (const [source, document] of scans) yield* this.#within(source, document, pattern, reader)
  }

  async #open(source: Source, reader: Reader): Promise<Document | null> {
    try {
      return await openDocument(source, reader)
    } catch (error) {
      reader.signal.throwIfAborted()
      const message = messageOf(error)
      this.#failures.set(source.name, message.includes(source.name) ? message : `${source.name}: ${message}.`)
      this.#unfinished.delete(source.name)
      return null
    }
  }

  async *#within(
    source: Source,
    document: Document,
    pattern: Pattern,
    reader: Reader,
  ): AsyncGenerator<string> {
    const { parts } = document.content
    let lines: string[] = []
    let before = 0
    const ends: number[] = []
    for (const index of parts.keys()) {
      for (const line of await document.lines(index, source, reader)) lines.push(line)
      ends.push(before + lines.length)
      // Matches so far are given before each wait for OCR, so that running out of time loses none.
      if (index + 1 < parts.length && !document.needsOcr(index + 1)) continue
      for await (const match of matchLines(lines, pattern, reader.signal)) {
        const line = before + match.line
        const label = document.unit && `[${document.label(ends.findIndex((end) => line <= end))}] `
        yield `${source.name}:${line}:${label ?? ''}${match.text}`
      }
      before += lines.length
      lines = []
    }
    this.#unfinished.delete(source.name)
  }
}
