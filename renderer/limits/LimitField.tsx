import { type ReactNode, useId, useState } from 'react'
import { ErrorText } from '../ui/ErrorText.tsx'
import { isSendKey } from '../ui/keys.ts'
import type { Reader } from './fields.ts'

interface Props<Value> {
  label: string
  hint?: string
  placeholder?: string
  /** The value, as text. */
  text: string
  read: Reader<Value>
  onChange(value: Value): void
  /** `wide` puts the input under its label. `part` belongs to the limit above it. */
  look?: 'wide' | 'part' | 'wide part'
  code?: boolean
  /** Stands after the input, and is given the text as it is typed. */
  action?(text: string): ReactNode
}

/** Saves on Enter or on leaving it, and only what the user has changed. */
export function LimitField<Value>(props: Props<Value>): ReactNode {
  const { label, hint, placeholder, text, read, onChange, look, code, action } = props
  const id = useId()
  const [typed, setTyped] = useState<string | null>(null)
  const [error, setError] = useState<string | null>(null)

  function save(): void {
    if (typed === null) return
    const result = read(typed)
    if ('error' in result) setError(result.error)
    else {
      setTyped(null)
      onChange(result.value)
    }
  }

  return (
    <div className="setting limit" data-look={look}>
      <div className="limit-name">
        <label htmlFor={id}>{label}</label>
        <p className="hint" id={`${id}hint`}>
          {hint}
        </p>
      </div>
      <div className="row">
        <input
          id={id}
          className="input"
          data-code={code}
          spellCheck={false}
          placeholder={placeholder}
          aria-describedby={`${id}hint ${id}error`}
          aria-invalid={error !== null}
          value={typed ?? text}
          onChange={(event) => {
            setTyped(event.target.value)
            setError(null)
          }}
          onBlur={save}
          onKeyDown={(event) => isSendKey(event) && save()}
        />
        {action?.(typed ?? text)}
      </div>
      <ErrorText id={`${id}error`} error={error} />
    </div>
  )
}
