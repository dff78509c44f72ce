/** What one run measures with, and at what sizes. */
import { models } from '../../build/setup/paths.ts'

export const FAMILIES = ['dense', 'hybrid'] as const
export type Family = (typeof FAMILIES)[number]

export type FlashAttention = 'on' | 'off'

/** What is equal on both sides. */
export interface Setup {
  model: string
  server: string
  threads: number
  slots: number
  window: number
}

export interface Plan {
  /** The llama-server to compare with. */
  server: string
  threads: number
  /** The settings that each side may choose from. */
  flashAttention: FlashAttention[]
  sizes: typeof FULL
}

export const FULL = {
  models: { dense: models.denseSmall, hybrid: models.hybridSmall },
  sessions: 12,
  turns: 6,
  history: 6000,
  decoding: { rounds: 3, tokens: 64 },
  rewrite: { model: models.smol17b, lines: 100, probeTokens: 24, maxTokens: 900 },
  tasks: 200,
}

export const SMOKE: typeof FULL = {
  models: { dense: models.denseTiny, hybrid: models.hybridTiny },
  sessions: 5,
  turns: 2,
  history: 1100,
  decoding: { rounds: 2, tokens: 16 },
  rewrite: { model: models.smol135m, lines: 4, probeTokens: 16, maxTokens: 24 },
  tasks: 15,
}

export const TINY: Record<Family, string> = SMOKE.models

export function setupOf({ sizes, server, threads }: Plan, family: Family): Setup {
  return { model: sizes.models[family], server, threads, slots: 4, window: 4096 }
}
