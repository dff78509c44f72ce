import { type ReactNode, useId, useState } from 'react'
import { useApp } from '../store/store.ts'
import { useCommand } from '../store/use-command.ts'
import { Button } from '../ui/Button.tsx'
import { ErrorText } from '../ui/ErrorText.tsx'
import { Spinner } from '../ui/Spinner.tsx'

export function EndpointForm({ onChosen }: { onChosen?: () => void }): ReactNode {
  const id = useId()
  const settings = useApp((app) => app.settings)
  const [text, setText] = useState(settings.endpoint ?? '')
  const [listing, setListing] = useState<{ url: string; models: string[] } | null>(null)
  const [model, setModel] = useState('')
  const { run, pending, error, setError } = useCommand()
  const url = text.trim()
  const models = listing?.url === url ? listing.models : []

  async function list(): Promise<void> {
    if (pending) return
    setListing(null)
    const reply = await run({ type: 'endpoint.save', url })
    if (!reply.ok) return
    const first = reply.value.models.find((name) => name === settings.model) ?? reply.value.models[0]
    if (first === undefined)
      return setError('The server lists no models. Load one there, then connect again.')
    setListing({ url, models: reply.value.models })
    setModel(first)
  }

  async function choose(): Promise<void> {
    if (!pending && (await run({ type: 'endpoint.use', url, model })).ok) onChosen?.()
  }

  return (
    <div className="stack">
      <p className="chooser-intro">
        Use an OpenAI-style server, such as llama-server, Ollama, LM Studio or vLLM. Your prompts, and the
        files that agents read, are sent to it.
      </p>
      <form
        className="chooser-field"
        onSubmit={(event) => {
          event.preventDefault()
          void list()
        }}
      >
        <label htmlFor={`${id}url`}>Endpoint URL</label>
        <div className="row">
          <input
            id={`${id}url`}
            className="input grow"
            placeholder="http://127.0.0.1:8080/v1"
            spellCheck={false}
            value={text}
            onChange={(event) => {
              setText(event.target.value)
              setError(null)
            }}
          />
          <Button type="submit" look={models.length > 0 ? 'plain' : 'primary'} disabled={!url}>
            Connect
          </Button>
        </div>
      </form>
      {models.length > 0 && (
        <div className="chooser-field">
          <label htmlFor={`${id}model`}>Endpoint model</label>
          <div className="row">
            <select
              id={`${id}model`}
              className="input grow"
              value={model}
              onChange={(event) => setModel(event.target.value)}
            >
              {models.map((name) => (
                <option key={name}>{name}</option>
              ))}
            </select>
            <Button look="primary" onClick={choose}>
              Use this model
            </Button>
          </div>
        </div>
      )}
      {pending && (
        <p className="row hint" role="status">
          <Spinner /> Waiting for the server…
        </p>
      )}
      <ErrorText error={error} />
    </div>
  )
}
