/** What the user has set for one project. It is kept in the data folder, so nothing in the project can change it. */

import { z } from 'zod'
import { approvalSchema } from './approvals.ts'
import { textSchema } from './input-limits.ts'
import { doneCheckSchema, limitsSchema, NO_LIMITS } from './limits.ts'
import { allowancesSchema, NO_ALLOWANCES } from './sandbox.ts'

const projectSettingsSchema = z.object({
  /** What a new session starts with. */
  limits: limitsSchema,
  /** The check that the user last chose here, which is offered again. */
  last_check: doneCheckSchema.nullable(),
  sandbox: allowancesSchema,
  approvals: z.array(approvalSchema),
  /** The command that makes a new worktree usable. Empty for none. */
  worktree_set_up: textSchema('set-up command', 10_000),
})
export const projectPatchSchema = projectSettingsSchema.partial()

export type ProjectSettings = z.infer<typeof projectSettingsSchema>
export type ProjectPatch = z.infer<typeof projectPatchSchema>

export const DEFAULT_PROJECT: ProjectSettings = {
  limits: NO_LIMITS,
  last_check: null,
  sandbox: NO_ALLOWANCES,
  approvals: [],
  worktree_set_up: '',
}
