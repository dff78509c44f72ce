import type { CallSource } from '../../shared/events.ts'
import { estimateTokens } from '../../shared/tokens.ts'
import type { TurnEvent, TurnRequest, TurnResult } from '../engine/engine.ts'
import type { Caller } from './task-context.ts'

export interface ModelCall {
  request: TurnRequest
  model: string
  source: CallSource
  /** The prompt's size, as the engine counted it. */
  input: number
  /** Ends this call alone. */
  cut?: AbortSignal
  onEvent?(event: TurnEvent): void
  /** Comes before the call's end is logged. The result is null when the call failed. */
  onEnd?(result: TurnResult | null): void
}

/** The one way to the model: the spend is reserved, the call is logged, made and paid for, however it ends. */
export async function callModel(
  { engine, signal, clock, record, reserve }: Caller,
  { request, model, source, input, cut, onEvent, onEnd }: ModelCall,
): Promise<TurnResult & { text: string }> {
  const { maxOutput, release } = await reserve(input, request.maxOutput)
  const call = { replyId: request.replyId, model, source }
  const written = { text: '', thought: '' }
  const startedAt = clock()
  let firstTokenAt: number | null = null

  function follow(event: TurnEvent): void {
    if (event.type !== 'progress' || event.progress.phase === 'generating') firstTokenAt ??= clock()
    if (event.type !== 'progress') written[event.type] += event.text
    onEvent?.(event)
  }

  function settle(result: TurnResult | null): void {
    const usage = result?.usage ?? null
    const seconds = firstTokenAt === null ? 0 : (clock() - firstTokenAt) / 1000
    const calls = (result?.calls ?? []).map(({ name, arguments: args }) => name + JSON.stringify(args))
    const guess = Math.min(maxOutput, estimateTokens([written.thought, written.text, ...calls].join(' ')))
    onEnd?.(result)
    record({
      type: 'turn-ended',
      ...call,
      usage,
      spent: usage ? usage.input + usage.output : input + guess,
      firstTokenMs: firstTokenAt === null ? null : Math.round(firstTokenAt - startedAt),
      tokensPerSecond: usage && usage.output > 1 && seconds > 0 ? (usage.output - 1) / seconds : null,
    })
  }

  try {
    record({ type: 'turn-started', ...call, frameId: request.frame.id, input })
    const result = await engine
      .turn({ ...request, maxOutput }, follow, cut ? AbortSignal.any([signal, cut]) : signal)
      .catch((error: unknown) => {
        settle(null)
        throw error
      })
    settle(result)
    return { ...result, text: written.text }
  } finally {
    release()
  }
}
