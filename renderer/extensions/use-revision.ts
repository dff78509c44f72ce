import { useEffect, useState } from 'react'
import { useApp } from '../store/store.ts'

/** Changes whenever files may have: when the user comes back from an editor, and when a session's mark changes. */
export function useRevision(): string {
  const [returns, setReturns] = useState(0)
  const marks = useApp((app) => app.rows.map(({ mark }) => mark).join())
  useEffect(() => {
    const count = (): void => setReturns((before) => before + 1)
    window.addEventListener('focus', count)
    return () => window.removeEventListener('focus', count)
  }, [])
  return `${returns} ${marks}`
}
