import { useEffect, useState } from 'react'

/** Few enough that drawing them leaves most of a frame free. */
const TURNS_A_FRAME = 2

const waiting = new Set<() => void>()
let planned = false

function plan(): void {
  if (planned || waiting.size === 0) return
  planned = true
  requestAnimationFrame(() => {
    planned = false
    for (const start of waiting.values().take(TURNS_A_FRAME)) {
      waiting.delete(start)
      start()
    }
    plan()
  })
}

/**
 * False until it is this component's turn to do something costly, so that many which mount together
 * are spread over frames. A transition would not do: each streamed word would begin it again.
 */
export function useTurn(atOnce: boolean): boolean {
  const [come, setCome] = useState(atOnce)
  useEffect(() => {
    if (come) return
    const start = (): void => setCome(true)
    waiting.add(start)
    plan()
    return () => void waiting.delete(start)
  }, [come])
  return come
}
