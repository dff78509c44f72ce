import type { LlamaContextSequence, Token } from 'node-llama-cpp'
import { callRepeatsItself } from '../../kernel/repetition.ts'
import type { ParsedCall, TurnRequest, TurnResult } from '../engine.ts'
import { callStart } from '../profiles/call-start.ts'
import { profileFor } from '../profiles/profile.ts'
import type { ParserEvent } from '../profiles/reply-parser.ts'
import type { EncodedPrompt } from './encode-prompt.ts'
import type { TurnContext } from './run-turn.ts'
import type { Slot } from './slots.ts'
import { ThoughtBudget } from './thought-budget.ts'

const PROGRESS_MS = 250

/** Samples a reply after a prompt that is in the slot but for its end, streams it, and enters its tokens in the ledger. */
export async function generate(
  request: TurnRequest,
  { history, lead }: EncodedPrompt,
  slot: Slot<LlamaContextSequence>,
  { loaded, slots, passes, payoff, sampler, gate, signal, emit, enter }: TurnContext,
): Promise<Omit<TurnResult, 'usage'> & { output: number; reasoning: number }> {
  const parser = profileFor(loaded.profile, request.frame).parser(request.frame.tools, lead.text)
  const decode = loaded.vocabulary.decoder()
  const budget = new ThoughtBudget(request.maxThought, parser, loaded.vocabulary)
  const sampled: Token[] = []
  const calls: ParsedCall[] = []
  let reasoning = 0
  let callText = ''
  let repeated = false
  let firstAt: number | null = null
  let reportedAt = Number.NEGATIVE_INFINITY

  function deliver(events: ParserEvent[]): void {
    for (const event of events) event.type === 'call' ? calls.push(event.call) : emit(event)
    if (events.some(({ type }) => type === 'thought')) reasoning = sampled.length
  }

  function report(): void {
    const now = performance.now()
    firstAt ??= now
    if (now - reportedAt < PROGRESS_MS) return
    reportedAt = now
    const tokensPerSecond = now > firstAt ? ((sampled.length - 1) * 1000) / (now - firstAt) : null
    emit({
      type: 'progress',
      progress: { phase: 'generating', tokens: sampled.length, tokensPerSecond, tool: parser.pendingTool },
    })
  }

  function write(token: Token, piece: string): void {
    sampled.push(token)
    deliver(parser.push(piece))
    callText = parser.pendingTool ? callText + piece : ''
  }

  /** `unread` is what the slot still lacks of the prompt and the reply. */
  async function sample(unread: Token[]): Promise<TurnResult['finish']> {
    const batches = sampler({
      loaded,
      request,
      payoff,
      sequence: slot.sequence,
      lead: unread,
      written: [...sampled],
      step: (evaluate) => passes.run(slot.index, evaluate),
      alone: () => slots.all.every((other) => other === slot || !other.busy),
    })
    let closing: Token[] = []
    for await (const tokens of batches) {
      // A whole batch is taken even after Stop: it is in the slot already, and the ledger must keep up.
      for (const token of tokens) {
        const piece = decode(token)
        // The closing token stays out of the ledger: the next message's join writes it.
        if (loaded.model.isEogToken(token) && piece !== loaded.profile.notAnEnd) return 'stop'
        write(token, piece)
        budget.count(piece)
      }
      report()
      await gate.pass(signal)
      if (signal.aborted) return 'aborted'
      repeated = callRepeatsItself(parser.pendingTool, callText)
      if (repeated || sampled.length >= request.maxOutput) return 'length'
      closing = budget.closing(request.maxOutput - sampled.length)
      if (closing.length > 0) break
    }
    if (closing.length === 0) return 'stop'
    for (const token of closing) write(token, decode(token))
    return sample(sampled.slice(-closing.length - 1))
  }

  const forced = loaded.vocabulary.encode(callStart(loaded.profile.name, request.toolChoice))
  for (const token of forced.slice(0, request.maxOutput - 1)) write(token, decode(token))
  passes.streams += 1
  const finish = await sample([
    ...history.slice(slot.sequence.nextTokenIndex),
    ...lead.tokens,
    ...sampled,
  ]).finally(() => {
    passes.streams -= 1
  })
  deliver(parser.end(finish))
  enter({
    opening: null,
    messages: new Map([[request.replyId, Uint32Array.from([...lead.tokens, ...sampled])]]),
  })
  return { finish, calls, repeated, output: sampled.length, reasoning }
}
