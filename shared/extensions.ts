/** What the pages under Extend list: instructions, skills, memories, MCP servers, hooks and bundles alike. */

type ExtensionScope = 'user' | 'project' | 'bundle'

/** `off` is by the user's choice or because another takes its place, and `untrusted` waits for the user's trust. */
export type ExtensionState = 'loaded' | 'starting' | 'off' | 'untrusted' | 'failed'

export interface ExtensionEntry {
  /** Unique in its list. */
  id: string
  name: string
  description?: string
  scope: ExtensionScope
  /** The name of the bundle that it came with. */
  bundle?: string
  /** The file or folder that it comes from. */
  source: string
  state: ExtensionState
  /** An estimate of what it adds to a prompt. Null for what never enters one, or is not known yet. */
  tokens: number | null
  /** Why it failed or is off, or what else the user should know of it. */
  note?: string
}

export function tokensOf(entries: readonly ExtensionEntry[]): number {
  return entries.reduce((sum, { state, tokens }) => sum + (state === 'loaded' ? (tokens ?? 0) : 0), 0)
}
