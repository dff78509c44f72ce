/** What the window asks about checks and spend, apart from any one task. */

import { z } from 'zod'
import { path } from './command-parts.ts'
import { type CheckRun, doneCheckSchema } from './limits.ts'
import { modeSchema } from './settings.ts'
import type { StatusReport } from './status.ts'
import type { DayUsage } from './usage.ts'

const project = path

export const limitCommandSchemas = [
  z.object({ type: z.literal('check.read'), project }),
  /** Runs a check as the session would, or as a new session in this mode would. `trial` pushes follow. */
  z.object({
    type: z.literal('check.try'),
    project,
    session: z.string().min(1).max(200).nullable(),
    mode: modeSchema,
    check: doneCheckSchema,
  }),
  z.object({ type: z.literal('check.stop'), project }),
  /** The last so many UTC days, today included. */
  z.object({ type: z.literal('usage.read'), days: z.int().min(1).max(366) }),
] as const

/** A check that the user ran by hand. */
export interface Trial {
  command: string
  at: number
  /** Null while it runs. */
  run: CheckRun | null
  /** The tail of what it has printed, while it runs. */
  output: string
}

export interface TrialPush {
  type: 'trial'
  project: string
  trial: Trial | null
}

/** The ceiling in force that has the least room left. */
export interface NearestCeiling {
  /** The session, or the ancestor, that has it. Null is the daily ceiling. */
  owner: string | null
  ceiling: number
  spent: number
}

export interface SessionStatus {
  report: StatusReport
  deadlineInherited: boolean
  deadlinePassed: boolean
  nearestCeiling: NearestCeiling | null
}

export interface LimitResults {
  'check.read': { suggested: string[]; trial: Trial | null }
  /** `days` are oldest first. */
  'usage.read': { days: string[]; rows: DayUsage[] }
}
