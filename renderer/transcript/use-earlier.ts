import { type RefObject, useEffect, useLayoutEffect, useRef } from 'react'
import { loadEarlier } from '../store/earlier.ts'
import { useStore } from '../store/store.ts'

/** The next page is fetched when the top is this many pixels away. */
const NEAR = 1200

interface Place {
  scroller: RefObject<HTMLElement | null>
  /** Whether the user has left the end. Until then, the list may not have scrolled to it yet. */
  away: boolean
  /** False while what is earlier is folded away. */
  wanted: boolean
}

/** Loads earlier pages as the top comes near. Returns whether this render is the one that adds a page. */
export function useEarlier({ scroller, away, wanted }: Place): boolean {
  const earlier = useStore(({ view }) => view?.earlier ?? null)
  const drawn = useRef(earlier)
  useLayoutEffect(() => {
    drawn.current = earlier
  })

  useEffect(() => {
    const box = scroller.current
    if (box === null || earlier === null || !wanted) return
    const look = (): void => {
      if ((away ? box.scrollTop : box.scrollHeight - box.clientHeight) < NEAR) void loadEarlier()
    }
    // By then the list has made up for the page that it was last given.
    const frame = requestAnimationFrame(look)
    box.addEventListener('scroll', look, { passive: true })
    return () => {
      cancelAnimationFrame(frame)
      box.removeEventListener('scroll', look)
    }
  }, [scroller, earlier, away, wanted])

  return drawn.current !== null && (earlier ?? 0) < drawn.current
}
