import { type KeyboardEvent, type ReactNode, useEffect, useRef, useState } from 'react'
import { MAX_TITLE_CHARS } from '../../shared/commands.ts'
import type { SessionRow } from '../../shared/rail.ts'
import { rename } from '../commands/session-actions.ts'
import { useStore } from '../store/store.ts'
import { isSendKey } from '../ui/keys.ts'

interface Props {
  row: SessionRow
  /** Enter or Esc has ended the edit, and the focus needs a new place. */
  onKeyedOut(): void
}

/** Saves on Enter or on leaving it. Esc and an empty title keep the old one. */
export function TitleInput({ row, onKeyedOut }: Props): ReactNode {
  const input = useRef<HTMLInputElement>(null)
  const ended = useRef(false)
  // The model may give the session a title meanwhile, which an untouched box must not undo.
  const [before] = useState(row.title)

  useEffect(() => {
    input.current?.focus()
    input.current?.select()
  }, [])

  function end(save: boolean): void {
    if (ended.current) return
    ended.current = true
    const title = input.current?.value.trim()
    if (save && title && title !== before) rename(row.id, title)
    useStore.setState({ renaming: null })
  }

  function onKeyDown(event: KeyboardEvent): void {
    const cancel = event.key === 'Escape'
    if (!cancel && !isSendKey(event)) return
    event.preventDefault()
    end(!cancel)
    onKeyedOut()
  }

  return (
    <input
      ref={input}
      className="input title-input"
      aria-label="Title"
      defaultValue={before}
      maxLength={MAX_TITLE_CHARS}
      spellCheck={false}
      onBlur={() => end(true)}
      onKeyDown={onKeyDown}
    />
  )
}
