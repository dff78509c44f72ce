import { randomInt } from 'node:crypto'
import type { Token } from 'node-llama-cpp'
import { jsonEscaped } from '../../profiles/json-call.ts'
import type { Sampling } from '../../profiles/profile.ts'
import type { SamplerInput } from '../sampler.ts'
import { endsInFreeString, freeArguments, isWholeContent } from './free-string.ts'
import { lookUp, sourcesOf } from './lookup.ts'

/** Enough text for any token, on average. */
const CHARS_PER_TOKEN = 8

/**
 * Guesses that the model goes on copying, and checks the whole guess in one pass. Every token is still
 * the model's own choice: the guess only decides how many choices one pass yields.
 */
export class Speculator {
  readonly #input: SamplerInput
  readonly #sampling: Sampling
  readonly #sources: string[]
  /** Null when no grammar holds the reply. */
  readonly #free: Set<string> | null
  readonly #decode: (token: number) => string
  #text = ''
  #bytes = ''
  #count = 0

  constructor(input: SamplerInput, sampling: Sampling, grammar: boolean) {
    const { loaded, request } = input
    this.#input = input
    this.#sampling = sampling
    // The grammar takes a line end as it is or escaped, and a model may choose either.
    this.#sources = sourcesOf(request.messages, loaded.profile.escape, ...(grammar ? [jsonEscaped] : []))
    this.#free = grammar ? freeArguments(request.frame.tools) : null
    this.#decode = loaded.vocabulary.decoder()
  }

  /** Follows the reply. */
  add(tokens: Token[]): void {
    this.#count += tokens.length
    this.#text += tokens.map(this.#decode).join('')
    this.#bytes += this.#bytesOf(tokens)
  }

  /** The tokens that follow `last`, which is not yet in the sequence. None leaves the sequence as it was. */
  async advance(last: Token): Promise<Token[]> {
    const { payoff, step } = this.#input
    const draft = this.#draft()
    if (payoff === null || draft.length === 0) return []
    const start = performance.now()
    const { tokens, right } = await step(() => this.#check(last, draft))
    payoff.speculativeStep(right, tokens.length, performance.now() - start)
    return tokens
  }

  #draft(): Token[] {
    const { loaded, request, payoff } = this.#input
    const length = Math.min(payoff?.draftLength() ?? 0, request.maxOutput - this.#count - 1)
    const text = length > 0 ? lookUp(this.#text, this.#sources, (length + 1) * CHARS_PER_TOKEN) : ''
    if (text === '' || (this.#free && !endsInFreeString(this.#bytes, this.#free))) return []
    return loaded.vocabulary.encode(loaded.vocabulary.shield(text)).slice(0, length)
  }

  async #check(last: Token, draft: Token[]): Promise<{ tokens: Token[]; right: boolean }> {
    const { sequence } = this.#input
    const start = sequence.nextTokenIndex
    await sequence.takeCheckpoint()
    const results = await sequence.controlledEvaluate(
      [last, ...draft].map((token) => [
        token,
        { generateNext: { token: true, options: { ...this.#sampling, seed: randomInt(2 ** 31) } } },
      ]),
    )
    const chosen = results.flatMap((result) => result?.next.token ?? [])
    const wrong = chosen.findIndex((token, index) => token !== draft[index])
    const tokens = this.#passable(chosen.slice(0, wrong + 1))
    const end = sequence.nextTokenIndex
    if (start + tokens.length < end)
      await sequence.eraseContextTokenRanges([{ start: start + tokens.length, end }])
    return { tokens, right: wrong === draft.length }
  }

  /** The longest start of `tokens` that the grammar need not see. */
  #passable(tokens: Token[]): Token[] {
    if (this.#free === null) return tokens
    const { model } = this.#input.loaded
    const passes = (run: Token[]): boolean =>
      isWholeContent(this.#bytesOf(run)) && !run.some((token) => model.isEogToken(token))
    let length = tokens.length
    while (length > 0 && !passes(tokens.slice(0, length))) length -= 1
    return tokens.slice(0, length)
  }

  #bytesOf(tokens: Token[]): string {
    return Buffer.concat(tokens.map((token) => this.#input.loaded.vocabulary.bytes(token))).toString('latin1')
  }
}
