/** What both sides know of the sandbox that commands run in. */
import { z } from 'zod'
import { tooLong } from './input-limits.ts'

const ABSOLUTE = /^(\/|~\/|~$|[a-z]:[\\/])/i

export const allowedPathSchema = z
  .string()
  .max(4096, { error: tooLong('path', 4096), abort: true })
  .regex(ABSOLUTE, 'Give a whole path, which starts with / or ~/.')
  .regex(/^\P{Cc}*$/u, 'The path holds a control character.')

const paths = z.array(allowedPathSchema).max(50, 'A list holds at most 50 paths.')

/** What a project allows its commands beyond the usual. */
export const allowancesSchema = z.object({
  network: z.boolean(),
  /** The project's secret files, and variables that look secret. */
  secrets: z.boolean(),
  writable: paths,
  readable: paths,
})
export type Allowances = z.infer<typeof allowancesSchema>

export const NO_ALLOWANCES: Allowances = { network: false, secrets: false, writable: [], readable: [] }

/** Whether this system has a sandbox that works. `reason` and `remedy` are sentences for the user. */
export type SandboxStatus = { available: true } | { available: false; reason: string; remedy: string }

/** Begins the `why` of every command on a system that has none. */
export const NO_SANDBOX = 'There is no sandbox.'

/** Whether a command would run in the sandbox. `why` is a sentence for the user. */
export type Confinement =
  { on: true } | { on: false; cause: 'mode' | 'requested' | 'unavailable'; why: string }

/** What the sandbox kept from a command. */
export type Obstacle = 'start' | 'network' | 'loopback' | 'write' | 'git' | 'protected' | 'secret'

/** Where a command ran. */
export type SandboxReport = Confinement & { obstacle?: Obstacle }

export const OBSTACLE_LABELS: Record<Obstacle, string> = {
  start: 'Sandbox failed',
  network: 'No network',
  loopback: 'Own loopback',
  write: 'Write blocked',
  git: 'Write blocked',
  protected: 'Write blocked',
  secret: 'Secrets hidden',
}
