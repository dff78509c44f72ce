import { estimateTokens } from '../../shared/tokens.ts'
import { countLineEnds } from './line-ends.ts'

/** What clipping left out. Lines count from 1 and include those that are only partly missing. */
export interface Gap {
  chars: number
  firstLine: number
  lastLine: number
}

/** The head and tail of a text of any length, in bounded memory. */
export class Excerpt {
  readonly #keep: number
  #head = ''
  #tail = ''
  #length = 0
  #lineEnds = 0

  /** `keep` is the most characters that `clip` will be asked for. */
  constructor(keep: number) {
    this.#keep = Math.max(keep, 1)
  }

  get length(): number {
    return this.#length
  }

  add(text: string): this {
    this.#head += text.slice(0, this.#keep - this.#head.length)
    this.#tail += text
    if (this.#tail.length > 2 * this.#keep) this.#tail = this.#tail.slice(-this.#keep)
    this.#length += text.length
    this.#lineEnds += countLineEnds(text)
    return this
  }

  /** How many characters of this text the limit has room for. Digits and other scripts take more tokens than prose. */
  room({ maxChars, maxTokens }: { maxChars: number; maxTokens: number }): number {
    const size = Math.min(maxChars, maxTokens * 4)
    const samples = [this.#head.slice(0, size), this.#tail.slice(-size)]
    const tokensPerChar = Math.max(...samples.map((sample) => estimateTokens(sample) / (sample.length || 1)))
    return Math.min(maxChars, Math.floor(maxTokens / tokensPerChar))
  }

  /** The whole text if it fits; else its head, a line from `describe` and its tail, all within `maxChars`. */
  clip(maxChars: number, describe: (gap: Gap) => string, headShare = 0.5): string {
    const limit = Math.max(0, Math.min(maxChars, this.#keep))
    if (this.#length <= limit) return this.#head
    // The line's own length depends on where the cuts fall.
    for (let room = limit; room > 0; ) {
      const head = headOf(this.#head, Math.floor(room * headShare))
      const tail = tailOf(this.#tail, room - head.length)
      const line = describe({
        chars: this.#length - head.length - tail.text.length,
        firstLine: countLineEnds(head) + 1,
        lastLine: this.#lineEnds - countLineEnds(tail.text) + (tail.startsLine ? 0 : 1),
      })
      const clipped = `${head}${head === '' || head.endsWith('\n') ? '' : '\n'}${line}\n${tail.text}`
      if (clipped.length <= limit) return clipped
      room -= clipped.length - limit
    }
    return '[clipped]'.slice(0, limit)
  }
}

export function firstChars(text: string, count: number): string {
  return text.slice(0, count).replace(/[\ud800-\udbff]$/, '')
}

export function lastChars(text: string, count: number): string {
  return text.slice(Math.max(0, text.length - count)).replace(/^[\udc00-\udfff]/, '')
}

/** A command or a pattern, short enough for a row. */
export function oneLine(text: string, maxChars = 80): string {
  const line = text.trim().replace(/\s+/g, ' ')
  return line.length > maxChars ? `${firstChars(line, maxChars - 1)}…` : line
}

/** Cuts fall on line ends, unless that would waste more than half of the room. */
function headOf(text: string, room: number): string {
  const head = firstChars(text, room)
  const end = head.lastIndexOf('\n') + 1
  return end * 2 >= room ? head.slice(0, end) : head
}

function tailOf(text: string, room: number): { text: string; startsLine: boolean } {
  const tail = lastChars(text, room)
  const start = tail.indexOf('\n') + 1
  if (start > 0 && start * 2 <= room) return { text: tail.slice(start), startsLine: true }
  return { text: tail, startsLine: text[text.length - tail.length - 1] === '\n' }
}
