import { useMemo } from 'react'
import { create } from 'zustand'
import { type Limits, type LimitsPatch, NO_LIMITS } from '../../shared/limits.ts'
import { useProject } from '../store/use-project.ts'

interface Draft {
  patch: LimitsPatch
  /** The project that the check was chosen for. The other limits suit any. */
  checkFor: string | null
}

const EMPTY: Draft = { patch: {}, checkFor: null }
const useDraft = create<Draft>(() => EMPTY)

export interface DraftLimits {
  /** The project's defaults, with the patch laid over them. */
  limits: Limits
  patch: LimitsPatch
  save(patch: LimitsPatch): undefined
  clear(): void
}

/** The limits of the session that is about to start. They wait while another session is open. */
export function useDraftLimits(project: string | null): DraftLimits {
  const defaults = useProject(project)?.limits ?? NO_LIMITS
  const draft = useDraft()
  return useMemo(() => {
    const { done_check: _check, ...others } = draft.patch
    const patch = draft.checkFor === project ? draft.patch : others
    return {
      limits: { ...defaults, ...patch },
      patch,
      save: (change) => void useDraft.setState({ patch: { ...patch, ...change }, checkFor: project }),
      clear: () => useDraft.setState(EMPTY),
    }
  }, [defaults, draft, project])
}
