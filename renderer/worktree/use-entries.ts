import { useCallback, useEffect, useState } from 'react'
import type { WorktreeEntry } from '../../shared/worktree.ts'
import { send } from '../store/bridge.ts'

export interface Entries {
  entries: WorktreeEntry[]
  /** How many have yet to be measured. Null until that is known. */
  waiting: number | null
  error: string | null
  /** Reads one again. */
  refresh(id: string): Promise<void>
}

/** Every worktree. They arrive one by one, since each takes a walk through its files. */
export function useEntries(): Entries {
  const [entries, setEntries] = useState<WorktreeEntry[]>([])
  const [waiting, setWaiting] = useState<number | null>(null)
  const [error, setError] = useState<string | null>(null)

  const refresh = useCallback(async (session: string): Promise<void> => {
    const reply = await send({ type: 'worktree.entry', session })
    if (!reply.ok) return setError(reply.error.message)
    const fresh = reply.value ?? []
    setEntries((old) =>
      old.some(({ id }) => id === session)
        ? old.flatMap((entry) => (entry.id === session ? fresh : entry))
        : old.concat(fresh),
    )
  }, [])

  useEffect(() => {
    let open = true
    void send({ type: 'worktree.list' }).then(async (reply) => {
      if (!reply.ok) setError(reply.error.message)
      const ids = reply.ok ? reply.value : []
      for (const [index, id] of ids.entries()) {
        if (!open) return
        setWaiting(ids.length - index)
        await refresh(id)
      }
      setWaiting(0)
    })
    return () => {
      open = false
    }
  }, [refresh])

  return { entries, waiting, error, refresh }
}
