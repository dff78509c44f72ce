import type { LlamaContext, LlamaContextSequence, Token } from 'node-llama-cpp'
import type { Passes } from './passes.ts'
import type { Slot } from './slots.ts'

/** An evaluation cannot be interrupted, so a prompt is fed in chunks that take about this long. */
const ALONE_MS = 1_000
/** Every stream gets one token for each chunk, so beside them chunks are short. */
const BESIDE_STREAMS_MS = 250
/** Chunks are multiples of this, which the matrix kernels are fastest at. */
const CHUNK_STEP = 8
/** The CPU's flash attention is many times slower on fewer tokens, so shorter chunks would only get shorter still. */
export const FLASH_TILE = 64
const SHORT_TAIL = 32

/** Reads prompts in chunks whose size follows the measured speed. */
export class PromptReader {
  readonly #passes: Passes
  #tokensPerMs = 0

  constructor(passes: Passes) {
    this.#passes = passes
  }

  /**
   * Evaluates `tokens` until they are all in the slot, or `proceed` says no. `replyFollows` leaves out a
   * short last chunk, for the pass that chooses the reply's first token.
   */
  async read(
    { index, sequence }: Slot<LlamaContextSequence>,
    tokens: Token[],
    proceed: () => Promise<boolean>,
    replyFollows: boolean,
  ): Promise<void> {
    const passes = this.#passes
    for (let done = 0; done < tokens.length && (await proceed()); ) {
      const size = this.#chunkSize(sequence.context)
      // A remainder of a few tokens would cost a pass of its own.
      const last = tokens.length - done < size + CHUNK_STEP
      const chunk = tokens.slice(done, last ? undefined : done + size)
      if (last && replyFollows && chunk.length < SHORT_TAIL) return
      const ms = await passes.run(index, async () => {
        const start = performance.now()
        await sequence.evaluateWithoutGeneratingNewTokens(chunk)
        return performance.now() - start
      })
      if (chunk.length >= size) this.#tokensPerMs = chunk.length / ms
      done += chunk.length
      // After a chunk that had to be long, the streams get the passes that they missed.
      let missed = last ? 0 : Math.floor(ms / BESIDE_STREAMS_MS) - 1
      for (; missed > 0 && passes.streams > 0; missed--) await passes.run(index, () => Promise.resolve())
    }
  }

  #chunkSize({ flashAttention, batchSize }: LlamaContext): number {
    const beside = this.#passes.streams > 0
    const fitting = this.#tokensPerMs * (beside ? BESIDE_STREAMS_MS : ALONE_MS)
    const step = flashAttention === true ? FLASH_TILE : CHUNK_STEP
    // In a shared pass, llama.cpp evaluates a chunk's first token with the streams', and the rest apart.
    const shared = beside && flashAttention === true ? 1 : 0
    return Math.min(Math.max(1, Math.round(fitting / step)) * step + shared, batchSize)
  }
}
