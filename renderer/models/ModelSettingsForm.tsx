import { type ReactNode, useId, useRef, useState } from 'react'
import { type LibraryModel, type ModelSettings, modelSettingsSchema } from '../../shared/library.ts'
import { PROFILES } from '../../shared/settings.ts'
import { PROFILE_LABELS } from '../settings/fields.ts'
import { useApp } from '../store/store.ts'
import { useCommand } from '../store/use-command.ts'
import { ErrorText } from '../ui/ErrorText.tsx'
import { isSendKey } from '../ui/keys.ts'
import { NUMBER_FIELDS, type NumberKey, withTyped } from './model-fields.ts'

/** Saves as soon as a choice is made; a typed value, on Enter or on leaving it. */
export function ModelSettingsForm({ model }: { model: LibraryModel }): ReactNode {
  const id = useId()
  const app = useApp((state) => state.settings)
  const [invalid, setInvalid] = useState<NumberKey | null>(null)
  const { run, error, setError } = useCommand()
  // Two quick changes must add up, though the first is not back from the library yet.
  const saved = useRef(model.settings)
  const inherited: ModelSettings = app

  async function save(settings: ModelSettings): Promise<void> {
    setInvalid(null)
    setError(null)
    const before = saved.current
    if (JSON.stringify(settings) === JSON.stringify(before)) return
    saved.current = settings
    if (!(await run({ type: 'model.configure', path: model.path, settings })).ok) saved.current = before
  }

  function saveTyped(key: NumberKey, text: string): void {
    const result = withTyped(saved.current, key, text)
    if ('settings' in result) return void save(result.settings)
    setInvalid(key)
    setError(result.error)
  }

  function saveChosen(key: 'thinking' | 'profile', value: string | boolean): void {
    const { [key]: _old, ...rest } = saved.current
    void save(modelSettingsSchema.parse(value === '' ? rest : { ...rest, [key]: value }))
  }

  const profileLabel = (name: typeof app.profile): string => (name === 'auto' ? 'Auto' : PROFILE_LABELS[name])
  return (
    <fieldset className="stack" aria-label={`Settings of ${model.name}`}>
      <div className="model-fields">
        {(Object.keys(NUMBER_FIELDS) as NumberKey[]).map((key) => (
          <div className="chooser-field" key={key}>
            <label htmlFor={id + key}>{NUMBER_FIELDS[key].label}</label>
            <input
              id={id + key}
              className="input"
              spellCheck={false}
              maxLength={20}
              placeholder={`${inherited[key] ?? 'auto'}`}
              defaultValue={model.settings[key] ?? ''}
              aria-invalid={invalid === key}
              onBlur={(event) => saveTyped(key, event.target.value)}
              onKeyDown={(event) => isSendKey(event) && saveTyped(key, event.currentTarget.value)}
            />
          </div>
        ))}
        <div className="chooser-field">
          <label htmlFor={`${id}thinking`}>Thinking</label>
          <select
            id={`${id}thinking`}
            className="input"
            defaultValue={`${model.settings.thinking ?? ''}`}
            onChange={({ target: { value } }) => saveChosen('thinking', value && value === 'true')}
          >
            <option value="">App’s ({app.thinking ? 'on' : 'off'})</option>
            <option value="true">On</option>
            <option value="false">Off</option>
          </select>
        </div>
        <div className="chooser-field">
          <label htmlFor={`${id}profile`}>Profile</label>
          <select
            id={`${id}profile`}
            className="input"
            defaultValue={model.settings.profile ?? ''}
            onChange={(event) => saveChosen('profile', event.target.value)}
          >
            <option value="">App’s ({profileLabel(app.profile).toLowerCase()})</option>
            {(['auto', ...PROFILES] as const).map((name) => (
              <option key={name} value={name}>
                {profileLabel(name)}
              </option>
            ))}
          </select>
        </div>
      </div>
      <ErrorText error={error} />
      <p className="hint">An empty field follows the app’s settings. Changes hold from the next task.</p>
    </fieldset>
  )
}
