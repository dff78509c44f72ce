import { setTimeout as sleep } from 'node:timers/promises'
import type { LlamaContextSequence, LlamaModel, Token } from 'node-llama-cpp'
import { FLASH_TILE } from '../read-prompt.ts'
import type { SavedState, SavedStates } from '../state/saved-states.ts'
import type { Costs, Trial } from './trials.ts'

const TOKENS: Costs = { write: 1, short: 16, long: FLASH_TILE }
const ROUND = ['write', 'write', 'write', 'write', 'short', 'long'] as const
const MAX_ROUNDS = 3
/** No further round is begun after this. */
const ENOUGH_MS = 6_000
/** Room in the window for every round. */
export const TRIAL_TOKENS = 256
/** The trial's contexts may take this share of the free memory. */
const MEMORY_SHARE = 0.5

/**
 * Times the same steps with flash attention on and off, by turns, in two contexts of their own. The two
 * differ only deep in a conversation, and a saved state gives that depth with nothing evaluated.
 * Null: it was aborted, there is no room, or the state could not be loaded.
 */
export async function runTrial(
  model: LlamaModel,
  saved: SavedStates,
  state: SavedState,
  signal: AbortSignal,
): Promise<Trial | null> {
  const depth = state.tokens.length
  const contextSize = depth + TRIAL_TOKENS + 1
  if (!(await hasRoom(model, contextSize))) return null
  await using contexts = new AsyncDisposableStack()
  const sides: { sequence: LlamaContextSequence; costs: Costs }[] = []
  for (const flashAttention of [true, false]) {
    if (signal.aborted) return null
    const options = {
      contextSize,
      flashAttention,
      batchSize: FLASH_TILE,
      failedCreationRemedy: false,
    } as const
    const context = contexts.use(await model.createContext(options))
    const sequence = context.getSequence({ checkpoints: { interval: false } })
    if (signal.aborted || !(await saved.lend(state, sequence))) return null
    const never = Number.POSITIVE_INFINITY
    sides.push({ sequence, costs: { long: never, short: never, write: never } })
  }
  const begun = performance.now()
  for (let round = 0; round < MAX_ROUNDS && performance.now() - begun < ENOUGH_MS; round++) {
    for (const kind of ROUND) {
      for (const { sequence, costs } of sides) {
        // The library keeps the threads for the other context until a timer has run.
        await sleep(2)
        if (signal.aborted) return null
        const tokens = Array.from(state.tokens.subarray(-TOKENS[kind])) as Token[]
        const start = performance.now()
        await (kind === 'write'
          ? sequence.controlledEvaluate(tokens.map((token) => [token, { generateNext: { token: true } }]))
          : sequence.evaluateWithoutGeneratingNewTokens(tokens))
        // Whatever disturbs a step only slows it.
        costs[kind] = Math.min(costs[kind], (performance.now() - start) / tokens.length)
      }
    }
  }
  const [on, off] = sides
  return on && off && !signal.aborted ? { at: Date.now(), depth, on: on.costs, off: off.costs } : null
}

async function hasRoom(
  { llama, fileInsights, gpuLayers }: LlamaModel,
  contextSize: number,
): Promise<boolean> {
  const { cpuRam, gpuVram } = await fileInsights.estimateContextResourceRequirementsV2({
    contextSize,
    batchSize: FLASH_TILE,
    modelGpuLayers: gpuLayers,
    flashAttention: false,
  })
  const [ram, vram] = await Promise.all([llama.getRamState(), llama.getVramState()])
  return 2 * cpuRam <= ram.free * MEMORY_SHARE && (gpuLayers === 0 || 2 * gpuVram <= vram.free * MEMORY_SHARE)
}
