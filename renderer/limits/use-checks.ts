import { useEffect } from 'react'
import { create } from 'zustand'
import type { LimitResults, Trial, TrialPush } from '../../shared/limit-commands.ts'
import { send } from '../store/bridge.ts'

type Checks = LimitResults['check.read']

const NONE: Checks = { suggested: [], trial: null }
const useKnown = create<Record<string, Checks>>(() => ({}))

export function keepTrial({ project, trial }: TrialPush): void {
  useKnown.setState((known) => ({ [project]: { ...(known[project] ?? NONE), trial } }))
}

/** A project's likely checks and its last trial, read again each time a component asks. */
export function useChecks(project: string | null): Checks {
  useEffect(() => {
    if (project === null) return
    void send({ type: 'check.read', project }).then(
      (reply) => reply.ok && useKnown.setState({ [project]: reply.value }),
    )
  }, [project])
  return useKnown((known) => (project === null ? NONE : (known[project] ?? NONE)))
}

/** The last trial, if it was of this command and failed. */
export function useFailedTrial(project: string | null, command: string | undefined): Trial | null {
  const { trial } = useChecks(command === undefined ? null : project)
  const status = trial?.run?.status
  return trial?.command === command && (status === 'failed' || status === 'timed-out') ? trial : null
}
