import { useState } from 'react'
import type { Reply } from '../../shared/commands.ts'
import type { Limits, LimitsPatch } from '../../shared/limits.ts'

export type SaveLimits = (patch: LimitsPatch, whole: Limits) => Promise<Reply<unknown>> | undefined

export interface EditedLimits {
  limits: Limits
  change(patch: LimitsPatch): Promise<void>
  /** Why the last change was not saved. */
  error: string | null
}

/** Shows a change before it is stored, so that the next one, a click later, builds on it. */
export function useEditedLimits(stored: Limits, save: SaveLimits): EditedLimits {
  const [edit, setEdit] = useState<{ of: Limits; limits: Limits } | null>(null)
  const [error, setError] = useState<string | null>(null)
  const limits = edit?.of === stored ? edit.limits : stored

  async function change(patch: LimitsPatch): Promise<void> {
    const whole = { ...limits, ...patch }
    setEdit({ of: stored, limits: whole })
    setError(null)
    const reply = await save(patch, whole)
    if (reply?.ok !== false) return
    setEdit(null)
    setError(reply.error.message)
  }

  return { limits, change, error }
}
