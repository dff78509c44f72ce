/** The model library, as the window and the command line see it. */

import { z } from 'zod'
import { command } from './command-parts.ts'
import { modelChoiceSchema } from './models.ts'
import { type Settings, settingsSchema } from './settings.ts'
import { counted } from './wording.ts'

/** The catalogue's small model for reading images. */
export const VISION_MODEL_ID = 'smolvlm-256m'

export const SOURCE_NAMES = {
  downloaded: 'Downloaded',
  added: 'Added',
  'lm-studio': 'LM Studio',
  ollama: 'Ollama',
  jan: 'Jan',
  'llama.cpp': 'llama.cpp',
  'hugging-face': 'Hugging Face cache',
} as const
export type ModelSource = keyof typeof SOURCE_NAMES

/** What one model has in place of the app's settings. */
export const modelSettingsSchema = settingsSchema
  .pick({ context: true, slots: true, temperature: true, thinking: true, profile: true })
  .extend({
    gpu_layers: z.int().min(0).max(999),
    top_k: z.int().min(1).max(1000),
    top_p: z.number().gt(0).max(1),
  })
  .partial()
export type ModelSettings = z.infer<typeof modelSettingsSchema>

/** The app's settings, with those that only a model can have. */
export type TaskSettings = Settings & Pick<ModelSettings, 'gpu_layers' | 'top_k' | 'top_p'>

/** How a model would load on this machine: an estimate, made without loading it. */
export interface ModelFit {
  fits: boolean
  window: number
  slots: number
  /** The window that it was trained with, or 0 if it does not say. */
  trained: number
  /** Its weights and slots together. */
  bytes: number
}

export const modelTrialSchema = z.object({
  /** Tokens a second, or null where the reply was too short to tell. */
  reads: z.number().nullable(),
  writes: z.number().nullable(),
  callsTools: z.boolean(),
  window: z.int(),
})
export type ModelTrial = z.infer<typeof modelTrialSchema>

export interface ModelProblem {
  /** `format` is MLX or safetensors. `no-chat` is whole, but has no chat template. */
  kind: 'missing' | 'broken' | 'format' | 'no-chat'
  message: string
}

export interface LibraryModel {
  /** What `--model` takes. No two are the same. */
  id: string
  name: string
  path: string
  source: ModelSource
  /** The file or folder that the user added, which brought this model. */
  addedAs: string | null
  /** All of its parts together. */
  bytes: number
  quantisation: string | null
  /** The file that lets it see images. */
  projector: string | null
  /** Why it cannot be used, if it cannot. */
  problem: ModelProblem | null
  fit: ModelFit | null
  settings: ModelSettings
  trial: ModelTrial | null
}

/** One quantisation in a repository of the hub. */
interface HubModel {
  /** What `model.download` takes. */
  id: string
  file: string
  quantisation: string | null
  /** Of its parts and its projector together. */
  bytes: number
  parts: number
  vision: boolean
  /** Whether its weights leave room in this machine's memory. */
  fits: boolean
}

export interface HubListing {
  repository: string
  /** Smallest first. */
  models: HubModel[]
  /** The id of the one that was named, or else of the usual choice. */
  chosen: string
}

/** A download that was begun and is not running here. */
export interface UnfinishedDownload {
  id: string
  done: number
  total: number
}

export const savedEndpointSchema = z.object({
  url: z.string(),
  name: z.string(),
  /** Where its key is. `run`: in memory only, for lack of a keychain. */
  key: z.enum(['none', 'keychain', 'run']),
  /** As of its last test. */
  models: z.array(z.string()),
})
export type SavedEndpoint = z.infer<typeof savedEndpointSchema>

export const ENDPOINT_PRESETS = [
  { name: 'LM Studio', url: 'http://127.0.0.1:1234/v1', start: 'Start the server on its Developer page.' },
  { name: 'Ollama', url: 'http://127.0.0.1:11434/v1', start: 'Open Ollama, or run “ollama serve”.' },
  { name: 'llama-server', url: 'http://127.0.0.1:8080/v1', start: 'Run “llama-server -m FILE --jinja”.' },
] as const

export interface LibraryState {
  /** Null until the first search has ended. */
  models: LibraryModel[] | null
  unfinished: UnfinishedDownload[]
  /** `keyLost`: its key was kept for an earlier run only. */
  endpoints: (SavedEndpoint & { keyLost: boolean })[]
  /** `vramBytes`: the GPU's own memory, where it has some and its driver says how much. */
  machine: { memoryBytes: number; gpu: boolean; vramBytes?: number }
  /** Why `library.json` cannot be read, if it cannot. */
  error: string | null
}

const path = z.string().trim().min(1).max(32_768)
const short = z.string().trim().min(1).max(2_000)

export const libraryCommands = [
  /** Looks through the folders again. */
  command('model.refresh', {}),
  /** Adds a GGUF file, or a folder of them, where it is. */
  command('model.add', { path }),
  command('model.pick-folder', {}),
  /** Deletes a model that Flotilla downloaded, or forgets one that was added. */
  command('model.remove', { path }),
  /** Replaces all of the model's own settings. */
  command('model.configure', { path, settings: modelSettingsSchema }),
  command('model.try', { model: modelChoiceSchema }),
  command('model.stop-try', { model: modelChoiceSchema }),
  /** Lists the quantisations of a repository, given its name or address. */
  command('model.look-up', { name: short }),
  /** Deletes what has arrived of a download that is not running. */
  command('model.discard-download', { id: short }),
  /** Tests the server and saves it. Without `key`, a saved one is kept. */
  command('endpoint.save', {
    url: short,
    key: z.string().trim().max(2_000).optional(),
  }),
  command('endpoint.remove', { url: short }),
] as const

export interface LibraryResults {
  'model.add': LibraryModel[]
  /** Null when the dialog was dismissed. */
  'model.pick-folder': string | null
  /** Null when it was stopped. */
  'model.try': ModelTrial | null
  'model.look-up': HubListing
  'endpoint.save': SavedEndpoint
}

/** One line, the same in the window and on the command line. */
export function describeFit({ fits, window, slots, trained }: ModelFit): string {
  const tokens = (count: number): string => (count % 1024 === 0 ? `${count / 1024}k` : `${count}`)
  const shape = `${counted(slots, 'slot')}, ${tokens(window)} window`
  if (!fits) return `Too large for this machine${window > 4096 || slots > 1 ? ` with ${shape}` : ''}`
  return `Fits with ${shape}${window < trained ? ` of its ${tokens(trained)}` : ''}`
}
