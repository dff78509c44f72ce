import './field-limit.css'
import { type ReactNode, useEffect, useState } from 'react'
import { MAX_LINE_CHARS, MAX_PROMPT_CHARS } from '../../shared/input-limits.ts'
import { formatNumber } from '../../shared/wording.ts'
import { ErrorText } from '../ui/ErrorText.tsx'

const GAP = 4
/** A field that has less than this above it gets the message below. */
const ROOM = 64

interface Refusal {
  message: string
  field: DOMRect
}

/**
 * Refuses a key, a paste or a drop that would take any field past its limit, and says so beside the field.
 * The browser alone would cut the text short without a word, or stall on a huge one.
 */
export function FieldLimit(): ReactNode {
  const [refusal, setRefusal] = useState<Refusal | null>(null)

  useEffect(() => {
    const listening = new AbortController()
    const options = { capture: true, signal: listening.signal }
    function check(event: InputEvent): void {
      const { target: field, data } = event
      if (!(field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement)) return
      const message = data && event.cancelable && excessOf(field, data)
      if (!message) return
      event.preventDefault()
      setRefusal({ message, field: field.getBoundingClientRect() })
    }
    document.addEventListener('beforeinput', check, options)
    for (const type of ['input', 'focusout', 'keydown', 'pointerdown', 'wheel'])
      document.addEventListener(type, () => setRefusal(null), { ...options, passive: true })
    return () => listening.abort()
  }, [])

  return (
    <div aria-live="assertive">
      {refusal && (
        <div className="field-limit" style={placeBeside(refusal.field)}>
          <ErrorText error={refusal.message} />
        </div>
      )}
    </div>
  )
}

function excessOf(field: HTMLInputElement | HTMLTextAreaElement, added: string): string | null {
  const usual = field instanceof HTMLInputElement ? MAX_LINE_CHARS : MAX_PROMPT_CHARS
  const max = field.maxLength < 0 ? usual : field.maxLength
  const replaced = (field.selectionEnd ?? 0) - (field.selectionStart ?? 0)
  if (field.value.length - replaced + added.length <= max) return null
  return `Not added: the limit here is ${formatNumber(max)} characters.`
}

function placeBeside({ left, top, bottom }: DOMRect): { left: number; top?: number; bottom?: number } {
  if (top >= ROOM) return { left, bottom: innerHeight - top + GAP }
  return { left, top: Math.min(bottom + GAP, innerHeight - ROOM) }
}
