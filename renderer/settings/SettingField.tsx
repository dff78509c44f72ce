import { Switch } from 'radix-ui'
import { type ReactNode, useId, useState } from 'react'
import { useApp } from '../store/store.ts'
import { useCommand } from '../store/use-command.ts'
import { ErrorText } from '../ui/ErrorText.tsx'
import { isSendKey } from '../ui/keys.ts'
import { checkField, FIELDS, type FieldKey, readTyped } from './fields.ts'
import { ToolChecks } from './ToolChecks.tsx'

/** Saves as soon as it is changed; a typed one, on Enter or on leaving it. */
export function SettingField({ name }: { name: FieldKey }): ReactNode {
  const id = useId()
  const field = FIELDS[name]
  const value = useApp((app) => app.settings[name])
  const { run, error: refusal, setError } = useCommand()
  const shortcutError = useApp((app) => (name === 'quick_shortcut' ? app.shortcutError : null))
  const error = refusal ?? shortcutError
  // Typed text shows only until the stored value changes, so a save never flickers back to the old one.
  const [typed, setTyped] = useState<string | null>(null)
  const [seen, setSeen] = useState(value)
  if (seen !== value) {
    setSeen(value)
    setTyped(null)
    setError(null)
  }

  async function save(next: unknown): Promise<void> {
    if (next === value) {
      setTyped(null)
      setError(null)
      return
    }
    const checked = checkField(name, next)
    if ('error' in checked) setError(checked.error)
    else await run({ type: 'settings.update', patch: checked.patch })
  }

  function saveTyped(): void {
    if (typed !== null) void save(readTyped(name, typed))
  }

  const common = { id, 'aria-describedby': `${id}hint ${id}error`, 'aria-invalid': error !== null }
  return (
    <div className="setting" data-control={field.control}>
      <div>
        {field.control === 'tools' ? (
          <p className="setting-name">{field.label}</p>
        ) : (
          <label htmlFor={id}>{field.label}</label>
        )}
        <p className="hint" id={`${id}hint`}>
          {field.hint}
        </p>
      </div>
      {field.control === 'switch' && (
        <Switch.Root className="switch" checked={value === true} onCheckedChange={save} {...common}>
          <Switch.Thumb />
        </Switch.Root>
      )}
      {field.control === 'select' && (
        <select
          className="input"
          value={`${value}`}
          onChange={(event) => save(event.target.value)}
          {...common}
        >
          {field.options.map(([option, label]) => (
            <option key={option} value={option}>
              {label}
            </option>
          ))}
        </select>
      )}
      {Array.isArray(value) && <ToolChecks label={field.label} tools={value} onChange={save} />}
      {(field.control === 'number' || field.control === 'ceiling' || field.control === 'text') && (
        <input
          className="input"
          spellCheck={false}
          placeholder={field.control === 'ceiling' ? 'None' : undefined}
          value={typed ?? (field.control === 'ceiling' ? value?.toLocaleString('en-US') : `${value}`) ?? ''}
          onChange={(event) => setTyped(event.target.value)}
          onBlur={saveTyped}
          onKeyDown={(event) => isSendKey(event) && saveTyped()}
          {...common}
        />
      )}
      <ErrorText id={`${id}error`} error={error} />
    </div>
  )
}
