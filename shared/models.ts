import type { z } from 'zod'
import type { ErrorData } from './errors.ts'
import type { ModelFit } from './library.ts'
import { type ProfileName, settingsSchema } from './settings.ts'

export interface CatalogueModel {
  /** A short name, such as `qwen3.5-4b`. */
  id: string
  name: string
  repository: string
  file: string
  /** Approximate, for display. The hub gives the true size and hash at download time. */
  bytes: number
  projectorBytes: number
  /** The machine memory that the model suits. */
  memoryGb: number
  recommended: boolean
  /** It is there to describe images, and is too small for tasks. */
  vision: boolean
  fit: ModelFit
  /** Set once it is downloaded. */
  path: string | null
}

export type Download = { id: string } & (
  | { state: 'downloading'; done: number; total: number | null; bytesPerSecond: number | null }
  | { state: 'verifying' }
  | { state: 'failed'; error: ErrorData }
)

export interface FlashAttention {
  used: 'on' | 'off'
  /** False when a setting has fixed it. */
  auto: boolean
  /** What has measured faster. If it is not in use, it will be from the next load. */
  faster: 'on' | 'off' | null
}

/** The engine, as the rail's footer shows it. `name` is null until a model is chosen. */
export interface EngineStatus {
  name: string | null
  kind: 'local' | 'endpoint'
  state: 'unloaded' | 'loading' | 'ready'
  /** Known while a local model is loaded. */
  loaded: {
    device: string
    profile: ProfileName
    threads: number
    slots: number
    busySlots: number
    flashAttention: FlashAttention
  } | null
}

/** A local model that is loaded or loading. */
export interface ModelInMemory extends Pick<EngineStatus, 'loaded'> {
  /** One file can be loaded twice, under different settings. */
  id: string
  path: string
  name: string
  /** An estimate of its weights and slots together, once it is loaded. */
  bytes: number | null
  /** What it has had to give up, and the same in sentences. */
  shortfall: 'gpu' | 'slots' | null
  notices: string[]
}

/** A GGUF file, or a server and its model. */
export const modelChoiceSchema = settingsSchema
  .pick({ model: true, endpoint: true })
  .refine(({ model, endpoint }) => model !== null || endpoint !== null, 'must name a file or an endpoint')

export type ModelChoice = z.infer<typeof modelChoiceSchema>

export function sameModel(a: ModelChoice, b: ModelChoice): boolean {
  return a.model === b.model && a.endpoint === b.endpoint
}
