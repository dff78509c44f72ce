import type { ErrorData } from '../../shared/errors.ts'

export interface RoutineProgress {
  done: number
  total: number
}

/** What a routine is handed beside its input. */
export interface RoutineContext {
  progress(progress: RoutineProgress): void
}

export interface Request {
  routine: string
  input: unknown
  maxBytes: number
}

export type Response =
  | { type: 'progress'; progress: RoutineProgress }
  /** `rss` is the memory that the process still holds. */
  | { type: 'done'; value: unknown; rss: number }
  | { type: 'failed'; error: ErrorData }

/** What the process writes to standard error before it ends itself for passing its cap. */
export const OVER_MEMORY = 'isolate: over its memory cap'
