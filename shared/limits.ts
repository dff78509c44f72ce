/** What bounds a session's tasks, and what decides that one is finished. Null is a limit that is not set. */
import { z } from 'zod'
import type { SandboxReport } from './sandbox.ts'

/** A longer deadline is taken as this: ten years. */
export const MAX_DEADLINE_SECS = 3_653 * 86_400

export const KEEP_WORKING_MESSAGE =
  'Compare what you have done with the request. If anything is left, do it. If nothing is, give your answer again.'
export const DEFAULT_CHECK = { limit: 3, timeout_secs: 600 } as const

function whole(min: number, max: number): z.ZodInt {
  const error = `must be a whole number from ${min} to ${max}`
  return z.int({ error }).min(min, { error }).max(max, { error })
}

function words(max: number): z.ZodString {
  return z
    .string()
    .trim()
    .min(1, 'must not be empty')
    .max(max, { error: `must be at most ${max} characters`, abort: true })
}

export const tokenCeilingSchema = whole(1, 1_000_000_000_000)

export const doneCheckSchema = z.object({
  command: words(10_000).refine((text) => !text.includes('\0'), 'must not hold a NUL character'),
  /** How often a failing run reopens the conversation. 0 only observes. */
  limit: whole(0, 1_000),
  timeout_secs: whole(1, 86_400),
})

export const keepWorkingSchema = z.object({ message: words(10_000), limit: whole(1, 1_000) })

export const limitsSchema = z.object({
  /** The deadline's length. It runs from the moment it is set. */
  deadline_secs: z.number().positive('must be longer than 0').nullable(),
  /** Null takes the app's setting. */
  max_turns: whole(1, 100_000).nullable(),
  /** The ceiling on the spend of the session and its descendants. */
  max_tokens: tokenCeilingSchema.nullable(),
  keep_working: keepWorkingSchema.nullable(),
  done_check: doneCheckSchema.nullable(),
})
export const limitsPatchSchema = limitsSchema.partial()

export type Limits = z.infer<typeof limitsSchema>
export type LimitsPatch = z.infer<typeof limitsPatchSchema>
export type DoneCheck = z.infer<typeof doneCheckSchema>

export const NO_LIMITS: Limits = {
  deadline_secs: null,
  max_turns: null,
  max_tokens: null,
  keep_working: null,
  done_check: null,
}

export interface Deadline {
  /** Milliseconds since the epoch. */
  at: number
  lengthMs: number
  /** It is an ancestor's. */
  inherited: boolean
}

/** One run of a done check. */
export interface CheckRun {
  /** `stopped`: the task ended first. */
  status: 'passed' | 'failed' | 'timed-out' | 'stopped'
  exitCode: number | null
  /** Clipped, head and tail kept. */
  output: string
  ms: number
  sandbox?: SandboxReport
}

/** Null is a run that has not ended. */
export function describeCheck(run: CheckRun | null): string {
  if (run === null) return 'check running'
  if (run.status === 'failed')
    return run.exitCode === null ? 'check failed' : `check failed (exit ${run.exitCode})`
  return `check ${run.status.replace('-', ' ')}`
}

/** What fills the window, in tokens. */
export interface ContextParts {
  /** The system prompt and the tools. */
  opening: number
  /** Instructions, skills and memory. */
  instructions: number
  prompts: number
  replies: number
  results: number
  /** The kernel's notes, summaries and children's reports. */
  notes: number
}

/** RFC 3339, in UTC and whole seconds. */
export function instantText(at: number): string {
  return new Date(at).toISOString().replace(/\.\d+Z$/, 'Z')
}

export function utcDay(at: number): string {
  return new Date(at).toISOString().slice(0, 10)
}
