import { useEffect, useRef, useState } from 'react'
import type { CallRecord } from '../../shared/calls.ts'
import { showError } from '../store/actions.ts'
import { send } from '../store/bridge.ts'
import { useStore } from '../store/store.ts'

/** A session's calls, or null until they arrive. After the first time, only those that can have changed are fetched. */
export function useCalls(session: string): readonly CallRecord[] | null {
  const changes = useStore(({ view }) => view?.facts.callChanges)
  const [records, setRecords] = useState<readonly CallRecord[] | null>(null)
  const settled = useRef<readonly CallRecord[]>([])

  useEffect(() => {
    if (changes === undefined) return
    let wanted = true
    void send({ type: 'session.calls', session, from: settled.current.length }).then((reply) => {
      if (!wanted) return
      if (!reply.ok) return showError(reply.error.message)
      const all = [...settled.current, ...reply.value]
      const open = all.findIndex(({ running }) => running)
      settled.current = open < 0 ? all : all.slice(0, open)
      setRecords(all)
    })
    return () => {
      wanted = false
    }
  }, [session, changes])

  return records
}
