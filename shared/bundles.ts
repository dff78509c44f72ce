/** Folders that bring memories, skills, rules and hooks together. */

import { z } from 'zod'
import { path } from './command-parts.ts'
import type { ExtensionEntry } from './extensions.ts'
import type { Runnable } from './trust.ts'

/** Stands for the bundle that ships with Flotilla, wherever a folder is asked for. */
export const EXAMPLE_BUNDLE = 'example'

/** What installing a folder would do. */
export interface BundlePreview {
  source: string
  name: string
  version: string | null
  description: string
  holds: Runnable[]
  /** Installing names it, so that what is installed is what was shown. */
  hash: string
  /** Whether it takes the place of an installed bundle. */
  replaces: boolean
}

export interface BundleEntry extends ExtensionEntry {
  holds: Runnable[]
  /** Where it was installed from, if that is known. */
  origin: string | null
  on: boolean
}

const name = z.string().min(1).max(255)

export const bundleCommands = [
  z.object({ type: z.literal('bundles.list'), project: path.nullable() }),
  /** With no source, it asks for a folder. */
  z.object({ type: z.literal('bundles.preview'), source: path.optional() }),
  z.object({ type: z.literal('bundles.install'), source: path, hash: z.string().length(64) }),
  z.object({ type: z.literal('bundles.switch'), name, on: z.boolean() }),
  z.object({ type: z.literal('bundles.remove'), name }),
] as const

export interface BundleResults {
  'bundles.list': BundleEntry[]
  /** Null when the dialog was dismissed. */
  'bundles.preview': BundlePreview | null
}
