import type { AskAnswer, AskRequest } from '../../shared/asks.ts'
import type { Job } from '../../shared/events.ts'
import type { CheckRun, DoneCheck } from '../../shared/limits.ts'
import type { Sighting, ToolCall, ToolResult } from '../../shared/messages.ts'
import type { CallHooks } from './hooks.ts'

/** A result's text is clipped to both. */
export interface ResultLimit {
  maxChars: number
  maxTokens: number
}

export interface CallContext extends ResultLimit {
  /** A file that the session has never seen is then shown instead of overwritten. */
  readFirst?: boolean
  hooks?: CallHooks
  signal: AbortSignal
  /** Waits for the user. Resolves with null when the task is stopped first. */
  ask(request: AskRequest): Promise<AskAnswer | null>
  /** Called once, after any approval and before the tool acts. */
  started(): void
  /** The tail of what a running command has printed so far. */
  output(tail: string): void
}

export type CheckContext = Pick<CallContext, keyof ResultLimit | 'signal' | 'output' | 'hooks'>

export interface Look {
  /** The project's files, or for a large one some of what its top folder holds. */
  names: string[]
  whole: boolean
  shown: { path: string; text: string; seen?: Sighting }[]
}

/** One session's tools, behind their guardrails. */
export interface Toolbox {
  /** The call as guards, hooks and `run` must see it: one that reaches a tool through another names that tool. */
  realCall(call: ToolCall): ToolCall
  /** Never rejects: unknown, invalid, denied, failed and cancelled calls are all results. */
  run(call: ToolCall, context: CallContext): Promise<ToolResult>
  /** The check is the user's own command, so it never asks. It never rejects either. */
  runCheck(check: DoneCheck, context: CheckContext): Promise<CheckRun>
  /** Returns a function that says whether a file of the project has changed since this call. */
  watchFiles(): () => Promise<boolean>
  /** Lists the project and reads the small files that a prompt names, as far as that needs no approval. */
  firstLook(prompt: string, context: Omit<CheckContext, 'output'>): Promise<Look>
  runningJobs(): Job[]
}
