import { existsSync } from 'node:fs'
import { totalmem } from 'node:os'
import { join } from 'node:path'
import { VISION_MODEL_ID } from '../../shared/library.ts'
import type { CatalogueModel } from '../../shared/models.ts'
import type { Machine, Needs } from './estimate-fit.ts'

type CatalogueEntry = Omit<CatalogueModel, 'recommended' | 'fit' | 'path'> & Omit<Needs, 'weights'>

/** A card must hold a model's weights and this much again, for its slots and the desktop. */
const VRAM_MARGIN = 0.2

/** The chat models, smallest first, and then the one for images. */
export const CATALOGUE: readonly CatalogueEntry[] = [
  qwen('Qwen3.5-4B', 'Q4_K_M', 8, { bytes: 2.74e9, projectorBytes: 672e6, layers: 32, tokenBytes: 32_768 }),
  qwen('Qwen3.5-9B', 'Q4_K_M', 16, { bytes: 5.68e9, projectorBytes: 918e6, layers: 32, tokenBytes: 32_768 }),
  qwen('Qwen3.8-27B', 'UD-Q4_K_M', 32, {
    bytes: 16.5e9,
    projectorBytes: 930e6,
    layers: 64,
    tokenBytes: 65_536,
  }),
  qwen('Qwen3.6-35B-A3B', 'UD-Q4_K_M', 32, {
    bytes: 22.1e9,
    projectorBytes: 899e6,
    layers: 40,
    tokenBytes: 20_480,
  }),
  {
    id: VISION_MODEL_ID,
    name: 'SmolVLM 256M Instruct',
    repository: 'ggml-org/SmolVLM-256M-Instruct-GGUF',
    file: 'SmolVLM-256M-Instruct-Q8_0.gguf',
    bytes: 175e6,
    projectorBytes: 190e6,
    memoryGb: 4,
    vision: true,
    tokenBytes: 23_040,
    trained: 8192,
    layers: 30,
  },
]

export function catalogueEntry(id: string): CatalogueEntry | undefined {
  return CATALOGUE.find((entry) => entry.id === id)
}

function qwen(
  model: string,
  quantisation: string,
  memoryGb: number,
  figures: Pick<CatalogueEntry, 'bytes' | 'projectorBytes' | 'layers' | 'tokenBytes'>,
): CatalogueEntry {
  return {
    id: model.toLowerCase(),
    name: model.replaceAll('-', ' '),
    repository: `unsloth/${model}-GGUF`,
    file: `${model}-${quantisation}.gguf`,
    ...figures,
    memoryGb,
    vision: false,
    trained: 262_144,
  }
}

/** The first model of the largest class that the GPU holds. On a CPU only the smallest reads a prompt in fair time. */
export function recommendedModel({ memoryBytes, gpu, vramBytes }: Machine): CatalogueEntry | undefined {
  // A machine sold with 16 GB reports somewhat less.
  const held = ({ bytes, memoryGb }: CatalogueEntry): boolean =>
    vramBytes ? bytes * (1 + VRAM_MARGIN) <= vramBytes : memoryGb * 0.9 * 2 ** 30 <= memoryBytes
  const fitting = CATALOGUE.filter((model) => gpu && !model.vision && held(model))
  return fitting.find((model) => model.memoryGb === fitting.at(-1)?.memoryGb) ?? CATALOGUE[0]
}

export function thisMachine(): Machine {
  return { memoryBytes: Math.min(totalmem(), process.constrainedMemory() || Infinity), gpu: hasSignOfGpu() }
}

/** Looks for NVIDIA's and AMD's compute drivers, since asking llama.cpp would mean loading it. */
function hasSignOfGpu(): boolean {
  if (process.platform === 'darwin') return process.arch === 'arm64'
  if (process.platform !== 'win32')
    return ['/proc/driver/nvidia', '/dev/kfd'].some((path) => existsSync(path))
  const system = join(process.env.SystemRoot ?? 'C:\\Windows', 'System32')
  return ['nvcuda.dll', 'amdhip64.dll', 'amdhip64_6.dll'].some((name) => existsSync(join(system, name)))
}
