/** The command line's limits. Each changes one part of what the session, or its project, already has. */
import { z } from 'zod'
import { FlotillaError } from '../../shared/errors.ts'
import {
  DEFAULT_CHECK,
  doneCheckSchema,
  KEEP_WORKING_MESSAGE,
  keepWorkingSchema,
  type Limits,
  type LimitsPatch,
  limitsSchema,
} from '../../shared/limits.ts'

/** Null turns a limit off. */
export const limitFlagsSchema = z
  .object({
    deadline: limitsSchema.shape.deadline_secs,
    maxTokens: limitsSchema.shape.max_tokens,
    keepWorking: keepWorkingSchema.shape.limit.nullable(),
    keepWorkingMessage: keepWorkingSchema.shape.message,
    doneCheck: doneCheckSchema.shape.command.nullable(),
    doneCheckLimit: doneCheckSchema.shape.limit,
    doneCheckTimeout: doneCheckSchema.shape.timeout_secs,
  })
  .partial()

export type LimitFlags = z.infer<typeof limitFlagsSchema>

export function limitsFromFlags(flags: LimitFlags, base: Limits): LimitsPatch {
  const patch: LimitsPatch = {}
  if (flags.deadline !== undefined) patch.deadline_secs = flags.deadline
  if (flags.maxTokens !== undefined) patch.max_tokens = flags.maxTokens
  if (flags.keepWorking === null) patch.keep_working = null
  else if (flags.keepWorking !== undefined || flags.keepWorkingMessage !== undefined) {
    patch.keep_working = {
      limit:
        flags.keepWorking ?? base.keep_working?.limit ?? needs('--keep-working-message', '--keep-working N'),
      message: flags.keepWorkingMessage ?? base.keep_working?.message ?? KEEP_WORKING_MESSAGE,
    }
  }
  if (flags.doneCheck === null) patch.done_check = null
  else if ((flags.doneCheck ?? flags.doneCheckLimit ?? flags.doneCheckTimeout) !== undefined) {
    const { limit, timeout_secs } = base.done_check ?? DEFAULT_CHECK
    const given = flags.doneCheckLimit === undefined ? '--done-check-timeout' : '--done-check-limit'
    patch.done_check = {
      command: flags.doneCheck ?? base.done_check?.command ?? needs(given, '--done-check CMD'),
      limit: flags.doneCheckLimit ?? limit,
      timeout_secs: flags.doneCheckTimeout ?? timeout_secs,
    }
  }
  return patch
}

function needs(given: string, missing: string): never {
  throw new FlotillaError(
    'input',
    `${given} needs ${missing}, since neither the session nor its project has one.`,
  )
}
