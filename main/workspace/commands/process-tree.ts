import type { Environment } from './environment.ts'

export interface Launch {
  command: string
  cwd: string
  env: Environment
  /** The words that put the shell into a sandbox. */
  wrapper?: string[]
  /** Standard output and standard error together. No character is split between two calls. */
  onOutput(text: string): void
}

interface ShellExit {
  /** Null when the shell was killed before it could say. */
  code: number | null
  /** Whether something that the shell started still runs. */
  lingering: boolean
}

/** A shell and everything that it starts. None of it outlives this process. */
export interface ProcessTree {
  /** Settles once all that the shell itself printed has been delivered. */
  exited: Promise<ShellExit>
  /** Settles once nothing is left. */
  ended: Promise<void>
  /** Ends every process. Returns `ended`. */
  stop(): Promise<void>
}

/** How long a process that is on its way out gets, before it counts as left running. */
export const SETTLE_MS = 100
/** How long the watcher gets to end a tree, before the owner stops relying on it. */
export const WATCHER_PATIENCE_MS = 5000
