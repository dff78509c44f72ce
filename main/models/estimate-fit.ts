/** Says how a model would load, by the engine's own rule but without loading llama.cpp. */
import type { ModelFit } from '../../shared/library.ts'
import type { Settings } from '../../shared/settings.ts'
import { fitModel } from '../engine/local/memory-fit.ts'
import type { GgufHeader } from './gguf-header.ts'

export interface Machine {
  memoryBytes: number
  gpu: boolean
}

export interface Needs {
  weights: number
  /** The state of one token in one slot. */
  tokenBytes: number
  trained: number
}

/** What the system and the user's other programs are taken to need. */
const OTHERS_BYTES = 3 * 2 ** 30
/** llama.cpp's working buffers. */
const BUFFER_BYTES = 300e6
/** For a header that does not say: a dense model of 8B. */
const USUAL_TOKEN_BYTES = 131_072

export async function estimateFit(
  { weights, tokenBytes, trained }: Needs,
  wanted: Pick<Settings, 'context' | 'slots'>,
  { memoryBytes }: Machine,
): Promise<ModelFit> {
  const { fits, window, slots, footprint } = await fitModel(
    { context: wanted.context, slots: wanted.slots },
    {
      layers: 1,
      trained,
      weights: async () => ({ ram: weights + BUFFER_BYTES, vram: 0 }),
      slots: async (shape) => ({ ram: shape.window * shape.slots * tokenBytes, vram: 0 }),
    },
    { totalRam: memoryBytes, ram: memoryBytes - OTHERS_BYTES, vram: 0, unified: false },
  )
  return { fits, window, slots, trained, bytes: footprint.ram }
}

/** For a model whose header has not been seen. */
export function weightsFit(bytes: number, { memoryBytes }: Machine): boolean {
  return bytes + BUFFER_BYTES < memoryBytes - OTHERS_BYTES
}

export function needsOf({ metadata }: GgufHeader, weights: number): Needs {
  const figure = (key: string): number =>
    Number(metadata.get(`${metadata.get('general.architecture')}.${key}`)) || 0
  const heads = figure('attention.head_count')
  const keyLength = figure('attention.key_length') || figure('embedding_length') / heads
  const valueLength = figure('attention.value_length') || keyLength
  // In a hybrid model, only every so many layers keep state for each token.
  const layers = figure('block_count') / (figure('full_attention_interval') || 1)
  const tokenBytes = layers * (figure('attention.head_count_kv') || heads) * (keyLength + valueLength) * 2
  return {
    weights,
    tokenBytes: Number.isFinite(tokenBytes) && tokenBytes > 0 ? tokenBytes : USUAL_TOKEN_BYTES,
    trained: figure('context_length'),
  }
}
