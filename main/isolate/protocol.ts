import type { ErrorData } from '../../shared/errors.ts'

export interface JobProgress {
  done: number
  total: number
}

/** What a job is handed beside its input. */
export interface JobContext {
  progress(progress: JobProgress): void
}

export interface Request {
  job: string
  input: unknown
  maxBytes: number
}

export type Response =
  | { type: 'progress'; progress: JobProgress }
  /** `rss` is the memory that the process still holds. */
  | { type: 'done'; value: unknown; rss: number }
  | { type: 'failed'; error: ErrorData }

/** What the process writes to standard error before it ends itself for passing its cap. */
export const OVER_MEMORY = 'isolate: over its memory cap'
