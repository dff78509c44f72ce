import type { Token } from 'node-llama-cpp'
import type { Ahead, PromptSize } from '../engine.ts'
import { type Profile, profileFor } from '../profiles/profile.ts'
import type { LedgerEntries } from './protocol.ts'
import type { Vocabulary } from './vocabulary.ts'

export interface EncodedPrompt {
  /** The opening and every message. */
  history: Token[]
  /** Where each message starts in it, and last its length. */
  starts: number[]
  /** The join that leads into the reply, as text and as tokens. */
  lead: { text: string; tokens: Token[] }
  /** What had to be tokenised, for the ledger. */
  fresh: LedgerEntries
}

/** Enough tokens to hold a switch at the top of the system turn. */
const OPENING_START = 16

/** The one point where a conversation becomes tokens. What the ledger knows is never rendered again. */
export function encodePrompt(
  { frame, messages, thinking }: Ahead,
  known: LedgerEntries,
  modelProfile: Profile,
  vocabulary: Vocabulary,
): EncodedPrompt {
  const profile = profileFor(modelProfile, frame)
  const opening = known.opening ?? Uint32Array.from(vocabulary.encode(profile.opening(frame, thinking), true))
  const fresh: LedgerEntries = { opening: known.opening ? null : opening, messages: new Map() }
  const parts = messages.map((message, index) => {
    const stored = known.messages.get(message.id)
    if (stored) return stored
    const previous = messages[index - 1]
    // A reply that this model did not sample comes without its thought.
    const join = previous ? profile.join(previous.role, message.role, false) : ''
    const tokens = Uint32Array.from(
      vocabulary.encode(join + profile.body(message, frame.tools, messages.slice(0, index))),
    )
    fresh.messages.set(message.id, tokens)
    return tokens
  })
  const intoReply = profile.join(messages.at(-1)?.role ?? 'user', 'assistant', thinking)
  const openingStart = Array.from(opening.subarray(0, OPENING_START), vocabulary.decoder()).join('')
  const text = profile.lead?.(intoReply, thinking, openingStart) ?? intoReply
  const history = [opening, ...parts].flatMap((part) => Array.from(part) as Token[])
  let end = 0
  const starts = [opening, ...parts].map(({ length }) => {
    end += length
    return end
  })
  return { history, starts, lead: { text, tokens: vocabulary.encode(text) }, fresh }
}

export function sizeOf({ history, starts, lead }: EncodedPrompt): PromptSize {
  const [opening = 0, ...messages] = starts.map((end, index) => end - (starts[index - 1] ?? 0))
  return { tokens: history.length + lead.tokens.length, by: 'actual', opening, messages }
}
