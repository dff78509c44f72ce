import type { AskAnswer, AskRequest } from '../../shared/asks.ts'
import type { Job } from '../../shared/events.ts'
import type { CheckRun, DoneCheck } from '../../shared/limits.ts'
import type { ToolCall, ToolResult } from '../../shared/messages.ts'

/** A result's text is clipped to both. */
export interface ResultLimit {
  maxChars: number
  maxTokens: number
}

export interface CallContext extends ResultLimit {
  signal: AbortSignal
  /** Waits for the user. Resolves with null when the task is stopped first. */
  ask(request: AskRequest): Promise<AskAnswer | null>
  /** Called once, after any approval and before the tool acts. */
  started(): void
  /** The tail of what a running command has printed so far. */
  output(tail: string): void
}

export type CheckContext = Pick<CallContext, keyof ResultLimit | 'signal' | 'output'>

/** One session's tools, behind their guardrails. */
export interface Toolbox {
  /** Never rejects: unknown, invalid, denied, failed and cancelled calls are all results. */
  run(call: ToolCall, context: CallContext): Promise<ToolResult>
  /** The check is the user's own command, so it never asks. It never rejects either. */
  runCheck(check: DoneCheck, context: CheckContext): Promise<CheckRun>
  /** Returns a function that says whether a file of the project has changed since this call. */
  watchFiles(): () => Promise<boolean>
  runningJobs(): Job[]
}
