import type { LlamaContextSequence } from 'node-llama-cpp'
import { type TurnEvent, type TurnRequest, type TurnResult, windowFull } from '../engine.ts'
import type { Gate } from '../gate.ts'
import { type EncodedPrompt, encodePrompt } from './encode-prompt.ts'
import { generate } from './generate.ts'
import type { LoadedModel } from './load-model.ts'
import type { Passes } from './passes.ts'
import type { LedgerEntries } from './protocol.ts'
import type { PromptReader } from './read-prompt.ts'
import type { Sampler } from './sampler.ts'
import type { Slot, Slots } from './slots.ts'
import type { Payoff } from './speculation/payoff.ts'
import type { SlotStates } from './state/slot-states.ts'
import { stopsOf } from './state/stops.ts'

/** A loaded model with all that its turns share. */
export interface Workshop {
  loaded: LoadedModel
  slots: Slots<LlamaContextSequence>
  states: Pick<SlotStates, 'fill'>
  passes: Passes
  reader: PromptReader
  payoff: Payoff | null
}

export interface TurnContext extends Workshop {
  sampler: Sampler
  gate: Gate
  signal: AbortSignal
  emit(event: TurnEvent): void
  enter(entries: LedgerEntries): void
}

const NOT_STARTED: TurnResult = { finish: 'aborted', calls: [], usage: null }

export async function runTurn(
  request: TurnRequest,
  known: LedgerEntries,
  context: TurnContext,
): Promise<TurnResult> {
  const { loaded, slots, signal, emit } = context
  const prompt = encodePrompt(request, known, loaded.profile, loaded.vocabulary)
  const input = prompt.history.length + prompt.lead.tokens.length
  // Checked here because a full sequence would drop its oldest tokens in silence.
  if (input + request.maxOutput > loaded.info.window)
    throw windowFull(input, request.maxOutput, loaded.info.window)
  context.enter(prompt.fresh)

  const slot = await slots.acquire(request.key, signal, () =>
    emit({ type: 'progress', progress: { phase: 'waiting' } }),
  )
  if (slot === null) return NOT_STARTED
  let returning = false
  try {
    const cached = await fill(request, prompt, slot, context)
    if (signal.aborted) return NOT_STARTED
    slot.unsaved = request.key
    const { output, reasoning, ...reply } = await generate(request, prompt, slot, context)
    returning = reply.calls.length > 0
    return { ...reply, usage: { input, cached, output, reasoning } }
  } finally {
    slots.release(slot, returning)
  }
}

/** Reads a conversation into a slot ahead of its next prompt. It never waits for a slot. */
export async function runWarming(
  request: TurnRequest,
  known: LedgerEntries,
  context: TurnContext,
): Promise<TurnResult> {
  const { loaded, slots, signal } = context
  const prompt = encodePrompt(request, known, loaded.profile, loaded.vocabulary)
  if (prompt.history.length >= loaded.info.window) return NOT_STARTED
  const busy = new AbortController()
  const slot = await slots.acquire(request.key, AbortSignal.any([signal, busy.signal]), () => busy.abort())
  if (slot === null) return NOT_STARTED
  try {
    await fill(request, prompt, slot, context)
    return NOT_STARTED
  } finally {
    slots.release(slot)
  }
}

function fill(
  { key, frame, messages, warm }: TurnRequest,
  { history, starts, lead }: EncodedPrompt,
  slot: Slot<LlamaContextSequence>,
  { states, reader, gate, signal, emit }: TurnContext,
): Promise<number> {
  const { sequence } = slot
  emit({ type: 'progress', progress: { phase: 'reading', done: null, total: null } })
  const stops = stopsOf(messages, starts, !sequence.needsCheckpoints)
  return states.fill(slot, {
    key,
    prompt: history,
    stops,
    ownsOpening: frame.client === true,
    signal,
    read: (end, cached) =>
      reader.read(
        slot,
        history.slice(sequence.nextTokenIndex, end),
        async () => {
          const total = history.length + lead.tokens.length - cached
          emit({
            type: 'progress',
            progress: { phase: 'reading', done: sequence.nextTokenIndex - cached, total },
          })
          await gate.pass(signal)
          return !signal.aborted
        },
        !warm && !stops.some(({ at }) => at === end),
      ),
  })
}
