import type { Token } from 'node-llama-cpp'
import type { ReplyParser } from '../profiles/reply-parser.ts'
import type { Vocabulary } from './vocabulary.ts'

/** Counts the tokens of one reply's thoughts, and says when the engine must close one. */
export class ThoughtBudget {
  readonly #parser: ReplyParser
  readonly #vocabulary: Vocabulary
  #left: number
  #closed = false
  #inCharacter = false

  constructor(tokens: number | undefined, parser: ReplyParser, vocabulary: Vocabulary) {
    this.#left = tokens ?? Number.POSITIVE_INFINITY
    this.#parser = parser
    this.#vocabulary = vocabulary
  }

  /** The parser has just been given a sampled token, whose text is `piece`. */
  count(piece: string): void {
    if (this.#parser.thoughtEnd?.(this.#closed)) this.#left -= 1
    this.#inCharacter = piece === ''
  }

  /** The tokens to write now in the model's place, if any. They leave some of `room` for the answer. */
  closing(room: number): Token[] {
    const text = this.#left > 0 || this.#inCharacter ? null : this.#parser.thoughtEnd?.(this.#closed)
    const tokens = text ? this.#vocabulary.encode(text) : []
    if (tokens.length === 0 || tokens.length >= room) return []
    this.#closed = true
    return tokens
  }
}
