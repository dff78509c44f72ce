/** Says how a model would load, by the engine's own rule but without loading llama.cpp. */
import type { LibraryState, ModelFit, TaskSettings } from '../../shared/library.ts'
import { type Bytes, fitModel } from '../engine/local/memory-fit.ts'
import type { GgufHeader } from '../gguf/header.ts'

export type Machine = LibraryState['machine']

export interface Needs {
  weights: number
  /** The state of one token in one slot. */
  tokenBytes: number
  trained: number
  layers: number
}

/** What the system and the user's other programs are taken to need. */
const OTHERS_BYTES = 3 * 2 ** 30
/** The same for the desktop, on a GPU with its own memory. */
const OTHERS_VRAM_BYTES = 2 ** 29
/** llama.cpp's working buffers. */
const BUFFER_BYTES = 300e6
/** For a header that does not say: a dense model of 8B. */
const USUAL_TOKEN_BYTES = 131_072

export async function estimateFit(
  { weights, tokenBytes, trained, layers }: Needs,
  { context, slots: count, gpu, gpu_layers }: Pick<TaskSettings, 'context' | 'slots' | 'gpu' | 'gpu_layers'>,
  machine: Machine,
): Promise<ModelFit> {
  const { memoryBytes } = machine
  const shared = (bytes: number, gpuLayers: number): Bytes => {
    const vram = (bytes * gpuLayers) / layers
    return { ram: bytes - vram, vram }
  }
  const { fits, window, slots, footprint } = await fitModel(
    { context, slots: count, gpu_layers },
    {
      layers,
      trained,
      weights: async (gpuLayers) => shared(weights + BUFFER_BYTES, gpuLayers),
      slots: async (shape, gpuLayers) => shared(shape.window * shape.slots * tokenBytes, gpuLayers),
    },
    {
      totalRam: memoryBytes,
      ram: memoryBytes - OTHERS_BYTES,
      vram: gpu ? freeVram(machine) : 0,
      unified: false,
    },
  )
  return { fits, window, slots, trained, bytes: footprint.ram + footprint.vram }
}

/** For a model whose header has not been seen. */
export function weightsFit(bytes: number, machine: Machine): boolean {
  return bytes + BUFFER_BYTES < machine.memoryBytes - OTHERS_BYTES + freeVram(machine)
}

function freeVram({ vramBytes = 0 }: Machine): number {
  return Math.max(0, vramBytes - OTHERS_VRAM_BYTES)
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
    layers: figure('block_count') || 1,
  }
}
