import { useEffect, useState } from 'react'
import type { TranscriptItem } from '../../shared/transcript.ts'
import { LONG_PAGE_MESSAGES, loadEarlier } from '../store/earlier.ts'
import { useStore } from '../store/store.ts'

/** As long as the animation in transcript.css. */
const FLASH_MS = 2000

/** In place of an item's key: the start of what is not folded away. */
export const TOP = ''

interface Target {
  session: string
  items: readonly TranscriptItem[]
  /** The index of the last fresh start, or -1. What stands above it is folded away until it is opened. */
  boundary: number
  /** Takes the key of an item that is not folded away, or `TOP`. */
  scrollTo(key: string): void
}

/** Carries out the store's `jump`, and returns the key of the item to flash. */
export function useJump({ session, items, boundary, scrollTo }: Target): string | null {
  const key = useStore(({ jump }) => (jump?.session === session ? jump.key : null))
  const unfolded = useStore((state) => state.unfolded)
  const hasEarlier = useStore(({ view }) => view !== null && view.earlier !== null)
  const [flash, setFlash] = useState<{ key: string } | null>(null)

  useEffect(() => {
    if (key === null) return
    const index = items.findLastIndex((item) => item.key === key)
    const needsAll = key !== TOP || boundary < 0 || unfolded.has(items[boundary]?.key ?? '')
    // The next pass, with one more page, looks again.
    if (index < 0 && hasEarlier && needsAll) return void loadEarlier(LONG_PAGE_MESSAGES)
    if (key === TOP) {
      scrollTo(TOP)
      return useStore.setState({ jump: null })
    }
    if (index < 0) {
      useStore.setState({ jump: null, toast: 'That message left the conversation with an edit or a retry.' })
      return
    }
    const fold = index < boundary ? items[boundary]?.key : undefined
    const closed = [key, fold ?? key].filter((id) => !unfolded.has(id))
    // The scroll waits for the next pass, when what was unfolded has been drawn.
    if (closed.length > 0) return useStore.setState({ unfolded: new Set([...unfolded, ...closed]) })
    scrollTo(key)
    setFlash({ key })
    useStore.setState({ jump: null })
  }, [key, items, boundary, unfolded, hasEarlier, scrollTo])

  useEffect(() => {
    if (flash === null) return
    const timer = setTimeout(() => setFlash(null), FLASH_MS)
    return () => clearTimeout(timer)
  }, [flash])

  return flash?.key ?? null
}
