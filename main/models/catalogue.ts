import { existsSync } from 'node:fs'
import { totalmem } from 'node:os'
import { join } from 'node:path'
import { VISION_MODEL_ID } from '../../shared/library.ts'
import type { CatalogueModel } from '../../shared/models.ts'
import type { Machine, Needs } from './estimate-fit.ts'

type CatalogueEntry = Omit<CatalogueModel, 'recommended' | 'fit' | 'path'> & Omit<Needs, 'weights'>

/** The chat models, smallest first, and then the one for images. */
export const CATALOGUE: readonly CatalogueEntry[] = [
  qwen('Qwen3.5-4B', 'Q4_K_M', 2.74e9, 8, 32_768),
  qwen('Qwen3.5-9B', 'Q4_K_M', 5.68e9, 16, 32_768),
  qwen('Qwen3.8-27B', 'UD-Q4_K_M', 16.5e9, 32, 65_536),
  qwen('Qwen3.6-35B-A3B', 'UD-Q4_K_M', 22.1e9, 32, 20_480),
  {
    id: VISION_MODEL_ID,
    name: 'SmolVLM 256M Instruct',
    repository: 'ggml-org/SmolVLM-256M-Instruct-GGUF',
    file: 'SmolVLM-256M-Instruct-Q8_0.gguf',
    bytes: 175e6,
    memoryGb: 4,
    vision: true,
    tokenBytes: 23_040,
    trained: 8192,
  },
]

export function catalogueEntry(id: string): CatalogueEntry | undefined {
  return CATALOGUE.find((entry) => entry.id === id)
}

function qwen(
  model: string,
  quantisation: string,
  bytes: number,
  memoryGb: number,
  tokenBytes: number,
): CatalogueEntry {
  return {
    id: model.toLowerCase(),
    name: model.replaceAll('-', ' '),
    repository: `unsloth/${model}-GGUF`,
    file: `${model}-${quantisation}.gguf`,
    bytes,
    memoryGb,
    vision: false,
    tokenBytes,
    trained: 262_144,
  }
}

/** The first model of the largest class that fits. On a CPU only the smallest reads a prompt in fair time. */
export function recommendedModel({ memoryBytes, gpu }: Machine): CatalogueEntry | undefined {
  // A machine sold with 16 GB reports somewhat less.
  const fitting = CATALOGUE.filter(
    (model) => gpu && !model.vision && model.memoryGb * 0.9 * 2 ** 30 <= memoryBytes,
  )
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
