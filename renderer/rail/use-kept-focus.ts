import { type FocusEvent, type RefObject, useEffect, useEffectEvent, useRef } from 'react'
import type { RailEntry } from '../rail-order/entries.ts'
import { isFocusable } from '../rail-order/moves.ts'

interface KeptFocus {
  onEntryFocus(key: string): void
  onBlur(event: FocusEvent): void
}

/** The focus falls to the page when its row moves or leaves. This gives it back, or to the row in its place. */
export function useKeptFocus(
  container: RefObject<HTMLElement | null>,
  entries: RailEntry[],
  focusEntry: (key: string) => void,
): KeptFocus {
  const focused = useRef<string | null>(null)
  const before = useRef(entries)
  const hasFocus = (): boolean => container.current?.contains(document.activeElement) ?? false

  const mend = useEffectEvent((old: RailEntry[]) => {
    const key = focused.current
    if (key === null || hasFocus()) return
    focused.current = null
    if (document.activeElement !== document.body) return
    const index = old.findIndex((entry) => entry.key === key)
    const heir =
      entries.find((entry) => entry.key === key) ??
      entries.find((entry, at) => at >= index && isFocusable(entry)) ??
      entries.findLast(isFocusable)
    if (heir) focusEntry(heir.key)
  })

  useEffect(() => {
    const old = before.current
    before.current = entries
    // By the next frame, a screen that wants the focus has taken it.
    requestAnimationFrame(() => mend(old))
  }, [entries])

  return {
    onEntryFocus(key) {
      focused.current = key
    },
    onBlur({ target }) {
      // A row that is being removed also blurs, and is gone a moment later.
      queueMicrotask(() => {
        if (target.isConnected && !hasFocus()) focused.current = null
      })
    },
  }
}
