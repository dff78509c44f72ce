/** One decision covers all that a project would run of its own: hooks, bundles and MCP servers. */

import { z } from 'zod'
import { path } from './command-parts.ts'

/** `none`: the project has nothing to run. `changed`: it was trusted as it was before. */
export type TrustState = 'none' | 'untrusted' | 'changed' | 'trusted'

/** Said wherever the user decides. */
export const NOT_COVERED =
  'Not covered: other files of the project that these load, such as a script’s imports or what npm run, npx or make runs. An agent can change those, and they run outside the sandbox.'

export interface Site {
  /** The user's own folder, which the decision is about. */
  project: string
  /** Where a session works: the project, or a worktree of it. */
  folder: string
}

/** One thing that trusting a project would let it run or load. */
export interface Runnable {
  kind: 'hook' | 'bundle' | 'MCP server' | 'rule' | 'skill' | 'memory' | 'script' | 'file'
  name: string
  /** When it runs, or what it holds. */
  about: string
  /** Exactly what runs, or the address that is called. */
  command?: string
}

export interface TrustView extends Site {
  state: TrustState
  /** Trusting names it, so that what is trusted is what was shown. */
  hash: string
  runs: Runnable[]
  /** All that the hash covers, and what is gone since the last decision. */
  files: { path: string; change: 'added' | 'changed' | 'removed' | null }[]
  /** What cannot be read. */
  problems: string[]
  /** Whether every tool is denied until the user decides again. */
  blocks: boolean
}

export const trustCommands = [
  z.object({ type: z.literal('trust.read'), project: path, folder: path }),
  /** The text of one of a view's files. */
  z.object({ type: z.literal('trust.file'), project: path, folder: path, path }),
  z.object({ type: z.literal('trust.grant'), project: path, folder: path, hash: z.string().length(64) }),
  z.object({ type: z.literal('trust.revoke'), project: path }),
  z.object({ type: z.literal('trust.list') }),
] as const

export interface TrustResults {
  'trust.read': TrustView
  'trust.file': string
  'trust.list': string[]
}
