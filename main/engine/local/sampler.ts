import { randomInt } from 'node:crypto'
import { type LlamaContextSequence, LlamaGrammarEvaluationState, type Token } from 'node-llama-cpp'
import type { TurnRequest } from '../engine.ts'
import { profileFor } from '../profiles/profile.ts'
import type { LoadedModel } from './load-model.ts'
import type { Payoff } from './speculation/payoff.ts'
import { Speculator } from './speculation/speculator.ts'

export interface SamplerInput {
  loaded: LoadedModel
  request: TurnRequest
  sequence: LlamaContextSequence
  /** The tokens before the first choice that are not yet in the sequence. */
  lead: Token[]
  /** The reply so far. It is empty unless the engine has closed a thought or begun a call. */
  written: Token[]
  /** Runs an evaluation in the same pass as the other slots'. */
  step<Value>(evaluate: () => Promise<Value>): Promise<Value>
  /** Whether no other slot is at work. With others, a pass has no spare room to guess in. */
  alone(): boolean
  /** Null when speculation is turned off. */
  payoff: Payoff | null
}

/**
 * Chooses the reply's tokens, the closing one included, as many at a time as one pass gives.
 * The last of them is evaluated when more are asked for.
 */
export type Sampler = (input: SamplerInput) => AsyncIterable<Token[]>

export async function* sampleFromModel(input: SamplerInput): AsyncIterable<Token[]> {
  const { loaded, request, sequence, lead, step, alone, payoff } = input
  const { llama, model } = loaded
  const profile = profileFor(loaded.profile, request.frame)
  const source = request.plain
    ? null
    : profile.grammar(request.frame.tools, request.messages, request.toolChoice)
  const grammar = source === null ? null : await llama.createGrammar({ grammar: source })
  const recommended = profile.sampling(request.thinking)
  const sampling = {
    temperature: request.temperature ?? recommended.temperature,
    topK: request.topK ?? recommended.topK,
    topP: request.topP ?? recommended.topP,
  }
  const speculator = new Speculator(input, sampling, grammar !== null)
  speculator.add(input.written)
  const evaluation = sequence.evaluate(lead, {
    ...sampling,
    // The library seeds by the second, so a retry could repeat the reply that it retries.
    seed: request.seed ?? randomInt(2 ** 31),
    grammarEvaluationState: grammar ? new LlamaGrammarEvaluationState({ model, grammar }) : undefined,
    yieldEogToken: true,
  })

  async function plainStep(last: Token | undefined): Promise<Token[]> {
    const start = performance.now()
    const { value } = await step(() => evaluation.next(last))
    if (value === undefined) throw new Error('llama.cpp chose no token.')
    if (last !== undefined && alone()) payoff?.plainStep(performance.now() - start)
    return [value]
  }

  try {
    for (let last: Token | undefined; ; ) {
      const guessed = last !== undefined && alone() ? await speculator.advance(last) : []
      const tokens = guessed.length > 0 ? guessed : await plainStep(last)
      speculator.add(tokens)
      last = tokens.at(-1)
      yield tokens
    }
  } finally {
    await evaluation.return()
  }
}
