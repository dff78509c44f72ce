import { X } from 'lucide-react'
import { type ReactNode, useId, useRef, useState } from 'react'
import { allowedPathSchema } from '../../shared/sandbox.ts'
import { IconButton } from '../ui/Button.tsx'
import { ErrorText } from '../ui/ErrorText.tsx'
import { isSendKey } from '../ui/keys.ts'

interface Props {
  label: string
  hint: string
  example: string
  paths: string[]
  /** Resolves with whether the list was saved. */
  onChange(paths: string[]): Promise<boolean>
}

/** A typed path is added on Enter, or on leaving the field. */
export function PathList({ label, hint, example, paths, onChange }: Props): ReactNode {
  const id = useId()
  const input = useRef<HTMLInputElement>(null)
  const [typed, setTyped] = useState('')
  const [error, setError] = useState<string | null>(null)

  async function add(): Promise<void> {
    const path = typed.trim()
    const problem = path === '' ? null : (allowedPathSchema.safeParse(path).error?.issues[0]?.message ?? null)
    setError(problem)
    if (path === '' || problem !== null) return
    if (await onChange([...new Set([...paths, path])])) setTyped((now) => (now === typed ? '' : now))
  }

  function remove(path: string): void {
    void onChange(paths.filter((other) => other !== path))
    input.current?.focus()
  }

  return (
    <div className="setting" data-control="text">
      <div>
        <label htmlFor={id}>{label}</label>
        <p className="hint" id={`${id}hint`}>
          {hint}
        </p>
      </div>
      <input
        ref={input}
        id={id}
        className="input"
        spellCheck={false}
        placeholder={`Add one, such as ${example}`}
        value={typed}
        aria-describedby={`${id}hint ${id}error`}
        aria-invalid={error !== null}
        onChange={(event) => setTyped(event.target.value)}
        onBlur={add}
        onKeyDown={(event) => isSendKey(event) && add()}
      />
      <ErrorText id={`${id}error`} error={error} />
      {paths.length > 0 && (
        <ul className="sandbox-paths">
          {paths.map((path) => (
            <li key={path} className="row">
              <code className="grow truncate" title={path}>
                {path}
              </code>
              <IconButton label={`Remove ${path}`} icon={X} onClick={() => remove(path)} />
            </li>
          ))}
        </ul>
      )}
    </div>
  )
}
