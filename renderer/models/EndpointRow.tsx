import { Trash2, TriangleAlert } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { LibraryState } from '../../shared/library.ts'
import { closeDialog } from '../store/actions.ts'
import { useApp, useStore } from '../store/store.ts'
import { useCommand } from '../store/use-command.ts'
import { Button, IconButton } from '../ui/Button.tsx'
import { ErrorText } from '../ui/ErrorText.tsx'
import { dotted, plural } from '../ui/format.ts'
import { Spinner } from '../ui/Spinner.tsx'
import { UseButton } from './parts.tsx'
import { TrialLine, TryButton } from './Trial.tsx'

export function EndpointRow({ endpoint }: { endpoint: LibraryState['endpoints'][number] }): ReactNode {
  const { url, name, models, key, keyLost } = endpoint
  const current = useApp(({ settings }) => (settings.endpoint === url ? settings.model : null))
  const hasModel = useApp((app) => app.engine.name !== null)
  const session = useStore((state) => state.open)
  const [picked, setPicked] = useState(current)
  const [answered, setAnswered] = useState(false)
  const { run, pending, error } = useCommand()
  const model = models.find((each) => each === picked) ?? models[0]
  const choice = { endpoint: url, model: model ?? null }

  async function test(): Promise<void> {
    setAnswered(false)
    setAnswered((await run({ type: 'endpoint.save', url })).ok)
  }

  async function giveToSession(id: string): Promise<void> {
    if ((await run({ type: 'session.set-model', session: id, model: choice })).ok) closeDialog('models')
  }

  return (
    <li className="stack" aria-label={name}>
      <div className="row">
        <div className="grow model-facts">
          <strong className="truncate">{name}</strong>
          <div className="hint truncate" role="status">
            {dotted(
              url,
              key === 'keychain' && 'key in the keychain',
              answered && `answers, with ${plural(models.length, 'model')}`,
            )}
          </div>
        </div>
        {pending && <Spinner />}
        <Button aria-label={`Test ${name}`} onClick={test}>
          Test
        </Button>
        <IconButton
          label={`Remove ${name}`}
          icon={Trash2}
          onClick={() => run({ type: 'endpoint.remove', url })}
        />
      </div>
      {key === 'run' && (
        <p className="model-problem hint">
          <TriangleAlert size={12} />
          {keyLost
            ? 'Its key was not kept, since no keychain could be used. Connect again with the key, or set FLOTILLA_API_KEY.'
            : 'No keychain could be used, so its key is kept only until Flotilla quits.'}
        </p>
      )}
      {model === undefined ? (
        <p className="hint">The server lists no models. Load one there, then test again.</p>
      ) : (
        <div className="row">
          <select
            className="input grow"
            aria-label={`Endpoint model of ${name}`}
            value={model}
            onChange={(event) => setPicked(event.target.value)}
          >
            {models.map((each) => (
              <option key={each}>{each}</option>
            ))}
          </select>
          <TryButton choice={choice} name={model} />
          {session !== null && <Button onClick={() => giveToSession(session)}>Use in this session</Button>}
          <UseButton
            choice={choice}
            name={model}
            primary={!hasModel}
            onUse={() => run({ type: 'endpoint.use', url, model })}
          />
        </div>
      )}
      <TrialLine choice={choice} />
      <ErrorText error={error} />
    </li>
  )
}
