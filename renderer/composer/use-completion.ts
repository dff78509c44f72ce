import { type KeyboardEvent, type RefObject, useEffect, useState } from 'react'
import type { WindowCommand } from '../commands/commands.ts'
import type { Trigger } from './trigger.ts'
import { type Suggestion, useSuggestions } from './use-suggestions.ts'

interface Setting {
  box: RefObject<HTMLTextAreaElement | null>
  trigger: Trigger | null
  session: string | null
  project: string | null
  /** Unset where `/` offers skills alone. */
  onCommand?(command: WindowCommand): void
  /** Enter was pressed, and there turned out to be nothing to complete. */
  onNothing(): void
}

export interface Completion {
  options: Suggestion[]
  active: number
  error: string | null
  highlight(index: number): void
  choose(option: Suggestion): void
  /** Returns whether it took the key. */
  onKey(event: KeyboardEvent): boolean
}

/** Works the list of suggestions from the keyboard, while the focus stays in the text. */
export function useCompletion({ box, trigger, session, project, onCommand, onNothing }: Setting): Completion {
  const [dismissedAt, setDismissedAt] = useState<number | null>(null)
  if (dismissedAt !== null && trigger?.start !== dismissedAt) setDismissedAt(null)
  const live = dismissedAt === null ? trigger : null
  const { options, stale, error } = useSuggestions(live, session, project, onCommand !== undefined)

  const word = live && live.sign + live.query
  const [highlighted, setHighlighted] = useState({ word, index: 0 })
  if (highlighted.word !== word) setHighlighted({ word, index: 0 })
  const active = Math.max(0, Math.min(highlighted.index, options.length - 1))
  const highlight = (index: number): void => setHighlighted({ word, index })

  /** A key pressed before the matches of what was typed have arrived. It acts on them, not on the older list. */
  const [early, setEarly] = useState<string | null>(null)
  useEffect(() => {
    if (early === null || stale) return
    setEarly(null)
    if (options[active]) insert(options[active])
    else if (early === 'Enter' && live) onNothing()
  })

  function insert({ text }: Suggestion): void {
    if (!live || !box.current) return
    const spaced = box.current.value[live.end] === ' '
    box.current.setSelectionRange(live.start, live.end + Number(spaced))
    // No other way of inserting text keeps the box's undo.
    document.execCommand('insertText', false, `${text} `)
  }

  function choose(option: Suggestion): void {
    if (option.command) onCommand?.(option.command)
    else insert(option)
  }

  function onKey({ key }: KeyboardEvent): boolean {
    const option = options[active]
    if (stale && (key === 'Enter' || key === 'Tab')) setEarly(key)
    else if (key === 'Escape' && (option || stale)) setDismissedAt(live?.start ?? null)
    else if (!option) return false
    else if (key === 'ArrowDown') highlight((active + 1) % options.length)
    else if (key === 'ArrowUp') highlight((active || options.length) - 1)
    else if (key === 'Tab') insert(option)
    else if (key === 'Enter') choose(option)
    else return false
    return true
  }

  return { options, active, error, highlight, choose, onKey }
}
