import { type ReactNode, useId, useState } from 'react'
import { ENDPOINT_PRESETS } from '../../shared/library.ts'
import { useApp } from '../store/store.ts'
import { useCommand } from '../store/use-command.ts'
import { Button } from '../ui/Button.tsx'
import { ErrorText } from '../ui/ErrorText.tsx'
import { Spinner } from '../ui/Spinner.tsx'

/** Adds a server, or gives one that is saved a new key. */
export function EndpointForm({ initialUrl = '' }: { initialUrl?: string }): ReactNode {
  const id = useId()
  const [url, setUrl] = useState(initialUrl)
  const [key, setKey] = useState('')
  const { run, pending, error, setError } = useCommand()
  const saved = useApp((app) => app.library.endpoints.some((endpoint) => endpoint.url === url.trim()))
  const preset = ENDPOINT_PRESETS.find((each) => each.url === url.trim())

  function changeUrl(next: string): void {
    setUrl(next)
    setError(null)
  }

  async function connect(): Promise<void> {
    if ((await run({ type: 'endpoint.save', url, key })).ok) setKey('')
  }

  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault()
        if (!pending) void connect()
      }}
    >
      <fieldset className="row" aria-label="Presets">
        {ENDPOINT_PRESETS.map((each) => (
          <Button
            key={each.name}
            className="endpoint-preset"
            aria-pressed={each === preset}
            onClick={() => changeUrl(each.url)}
          >
            {each.name}
          </Button>
        ))}
      </fieldset>
      <div className="endpoint-fields">
        <div className="chooser-field">
          <label htmlFor={`${id}url`}>Endpoint URL</label>
          <input
            id={`${id}url`}
            className="input"
            placeholder="http://127.0.0.1:8080/v1"
            spellCheck={false}
            maxLength={2000}
            value={url}
            onChange={(event) => changeUrl(event.target.value)}
          />
        </div>
        <div className="chooser-field">
          <label htmlFor={`${id}key`}>Key</label>
          <input
            id={`${id}key`}
            className="input"
            type="password"
            autoComplete="off"
            placeholder="If it needs one"
            maxLength={2000}
            value={key}
            onChange={(event) => setKey(event.target.value)}
          />
        </div>
        <Button type="submit" look={saved && !key ? 'plain' : 'primary'} disabled={!url.trim()}>
          Connect
        </Button>
      </div>
      {pending ? (
        <p className="row hint" role="status">
          <Spinner /> Waiting for the server…
        </p>
      ) : (
        <p className="hint">
          {preset?.start} Your prompts, and the files that agents read, are sent to this server.
        </p>
      )}
      <ErrorText error={error} />
    </form>
  )
}
