import type { Message } from '../../../shared/messages.ts'
import { estimateTokens } from '../../../shared/tokens.ts'
import { imageTokens, unreadImages } from '../../../shared/vision.ts'
import type { Ahead, PromptSize, TurnRequest } from '../engine.ts'

const TOKENS_PER_MESSAGE = 4

interface Count {
  frameId: string
  lastMessageId: string | undefined
  input: number
}

/** How large each conversation's next prompt is: the server's last count, plus a guess at what was added. */
export class PromptSizes {
  readonly #counts = new Map<string, Count>()

  estimate(key: string, { frame, messages }: Ahead): PromptSize {
    const count = this.#counts.get(key)
    const index =
      count?.frameId === frame.id ? messages.findLastIndex(({ id }) => id === count.lastMessageId) : -1
    const guess = estimateSize({ frame, messages })
    if (count === undefined || index < 0) return guess
    return {
      ...guess,
      tokens: guess.messages.slice(index + 1).reduce((sum, added) => sum + added, count.input),
    }
  }

  record({ key, frame, messages }: TurnRequest, input: number): void {
    this.#counts.set(key, { frameId: frame.id, lastMessageId: messages.at(-1)?.id, input })
  }
}

export function estimateSize({ frame, messages }: Pick<Ahead, 'frame' | 'messages'>): PromptSize {
  const opening = estimateTokens(frame.system + JSON.stringify(frame.tools))
  const images = Map.groupBy(unreadImages(messages), ({ message }) => message)
  const sizes = messages.map((message) =>
    (images.get(message) ?? []).reduce((sum, { image }) => sum + imageTokens(image), tokensOf(message)),
  )
  return {
    tokens: sizes.reduce((sum, size) => sum + size, opening),
    by: 'estimate',
    opening,
    messages: sizes,
  }
}

/** Thoughts are left out: the servers that get them back refuse a prompt that is too long by themselves. */
function tokensOf(message: Message): number {
  const calls = message.role === 'assistant' ? message.calls : []
  const written = calls.map((call) => call.name + JSON.stringify(call.arguments)).join('')
  return TOKENS_PER_MESSAGE + estimateTokens(message.text + written)
}
