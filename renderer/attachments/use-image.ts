import { useEffect, useState } from 'react'
import { send } from '../store/bridge.ts'

interface Loaded {
  url: string | null
  error: string | null
}

const LOADING: Loaded = { url: null, error: null }

/** A stored image as an address for `src`. It is held only while it is on screen. */
export function useImage(session: string | null, id: string): Loaded {
  const [loaded, setLoaded] = useState({ id: '', ...LOADING })
  useEffect(() => {
    let wanted = true
    void send({ type: 'attachment.image', session, id }).then((reply) => {
      if (wanted)
        setLoaded(
          reply.ok ? { id, url: reply.value, error: null } : { id, url: null, error: reply.error.message },
        )
    })
    return () => {
      wanted = false
    }
  }, [session, id])
  return loaded.id === id ? loaded : LOADING
}
