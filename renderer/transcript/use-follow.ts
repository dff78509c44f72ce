import { type RefObject, useCallback, useLayoutEffect, useRef, useState } from 'react'

/** Within this many pixels of the end counts as at the end. */
const SLACK = 24
/** A scroll goes on for about this long after the wheel or the key that began it. */
const INPUT_MS = 500
const INPUTS = ['wheel', 'keydown', 'pointerdown', 'touchmove'] as const

export interface Follow {
  scroller: RefObject<HTMLDivElement | null>
  /** Its first child is the virtualised list. */
  content: RefObject<HTMLDivElement | null>
  /** Whether the end is out of sight and not being followed. */
  away: boolean
  follow(): void
  /** Stops following if the next growth takes the end out of sight. */
  release(): void
}

/** Keeps a scroller at its end as the content grows, until the user scrolls up. */
export function useFollow(): Follow {
  const scroller = useRef<HTMLDivElement>(null)
  const content = useRef<HTMLDivElement>(null)
  const following = useRef(true)
  const inputAt = useRef(Number.NEGATIVE_INFINITY)
  const [away, setAway] = useState(false)

  const follow = useCallback(() => {
    following.current = true
    inputAt.current = Number.NEGATIVE_INFINITY
    setAway(false)
    if (scroller.current) scroller.current.scrollTop = scroller.current.scrollHeight
  }, [])

  const release = useCallback(() => {
    following.current = false
  }, [])

  useLayoutEffect(() => {
    const box = scroller.current
    const list = content.current?.firstElementChild
    if (!box || !content.current || !list) return
    const gap = (): number => box.scrollHeight - box.clientHeight - box.scrollTop
    const inUse = (): boolean => performance.now() - inputAt.current < INPUT_MS || box.matches(':active')
    let top = box.scrollTop
    let height = box.scrollHeight

    function onResize(box: HTMLElement): void {
      // The user's scroll event comes a frame after the scroll, and growth must not undo it meanwhile.
      // With no input it was the list, making up for short rows above while a row below grew by more.
      if (inUse()) onScroll(box)
      if (gap() < 1) following.current = true
      if (following.current) box.scrollTop = box.scrollHeight
      top = box.scrollTop
      height = box.scrollHeight
      setAway(!following.current && gap() > SLACK)
    }

    function onScroll(box: HTMLElement): void {
      const moved = box.scrollTop - top
      // The list also scrolls up, to make up for rows above that it measured shorter than it guessed.
      const byUser = moved < Math.min(0, box.scrollHeight - height) - 1
      // Emptying the composer can make the box taller for one layout, which pulls it back by a line.
      if (byUser && gap() > (inUse() ? 1 : SLACK)) following.current = false
      else if (moved > 0 && gap() <= SLACK) following.current = true
      top = box.scrollTop
      height = box.scrollHeight
      setAway(!following.current && gap() > SLACK)
    }

    const observer = new ResizeObserver(() => onResize(box))
    observer.observe(box)
    // The list sets its height while resizes are being reported, so a ResizeObserver would hear a frame late.
    const growth = new MutationObserver(() => onResize(box))
    growth.observe(content.current, { childList: true })
    growth.observe(list, { attributeFilter: ['style'] })
    const listeners = new AbortController()
    box.addEventListener('scroll', () => onScroll(box), { passive: true, signal: listeners.signal })
    const noteInput = (): void => {
      inputAt.current = performance.now()
    }
    for (const type of INPUTS)
      box.addEventListener(type, noteInput, { passive: true, signal: listeners.signal })
    return () => {
      observer.disconnect()
      growth.disconnect()
      listeners.abort()
    }
  }, [])

  return { scroller, content, away, follow, release }
}
