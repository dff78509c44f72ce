import './api.css'
import { Eye, EyeOff, RefreshCw } from 'lucide-react'
import { type ReactNode, useEffect, useState } from 'react'
import type { ApiDay, ApiFailure, ApiStatus } from '../../shared/api.ts'
import { formatNumber } from '../../shared/wording.ts'
import { SettingField } from '../settings/SettingField.tsx'
import { useApp } from '../store/store.ts'
import { useApiStatus } from '../store/use-api.ts'
import { useCommand } from '../store/use-command.ts'
import { Button, IconButton } from '../ui/Button.tsx'
import { CopyButton } from '../ui/CopyButton.tsx'
import { ErrorText } from '../ui/ErrorText.tsx'
import { dotted, percent, plural } from '../ui/format.ts'
import { formatInstant } from '../ui/instants.ts'

export function ApiPage(): ReactNode {
  const status = useApiStatus((state) => state.status)
  const on = useApp((app) => app.settings.api)
  const { run, error } = useCommand()

  async function read(): Promise<void> {
    const reply = await run({ type: 'api.read' })
    if (reply.ok) useApiStatus.setState({ status: reply.value })
  }
  // biome-ignore lint/correctness/useExhaustiveDependencies: once, as the page opens; pushes keep it up
  useEffect(() => void read(), [])

  return (
    <>
      <section>
        <h3>Local API</h3>
        <SettingField name="api" />
        <SettingField name="api_port" />
        <SettingField name="api_infer_sessions" />
        <ErrorText error={error} />
      </section>
      {on && status && <Connection status={status} retry={read} />}
      {status && (on || status.today.calls > 0) && (
        <Activity today={status.today} failures={status.failures} />
      )}
      {status && (on || status.standAlone > 0) && <StandAlone count={status.standAlone} />}
    </>
  )
}

function Connection({ status, retry }: { status: ApiStatus; retry(): void }): ReactNode {
  const { url, token } = status
  const windows = useApp((app) => app.platform === 'win32')
  const state = url ? 'Listening' : status.error ? 'Not listening' : 'Starting…'
  return (
    <section aria-label="Connection" className="api-page">
      <h3>Connection</h3>
      <div className="setting">
        <div>
          <p className="setting-name api-state" data-on={url !== null} role="status">
            {state}
          </p>
          {url && <code className="api-value">{url}</code>}
          <ErrorText error={status.error} />
        </div>
        {url && <CopyButton label="Copy address" text={url} />}
        {status.error && <Button onClick={retry}>Try again</Button>}
      </div>
      <Token status={status} />
      {url && (
        <div className="setting">
          <p className="setting-name">Example</p>
          <CopyButton label="Copy example, with the token" text={exampleOf(url, token, windows)} />
          <pre className="api-example">{exampleOf(url, 'TOKEN', windows)}</pre>
        </div>
      )}
    </section>
  )
}

function Token({ status: { token, tokenFromEnvironment } }: { status: ApiStatus }): ReactNode {
  const [shown, setShown] = useState(false)
  const [renewed, setRenewed] = useState(false)
  const { run, error } = useCommand()
  const note = tokenFromEnvironment
    ? 'Set by FLOTILLA_API_TOKEN.'
    : renewed && 'Renewed. The old token no longer works.'
  return (
    <div className="setting">
      <div>
        <p className="setting-name">Token</p>
        <code className="api-value">{shown ? token : '•'.repeat(24)}</code>
        <p className="hint" role="status">
          {note}
        </p>
      </div>
      <div className="row api-tools">
        <IconButton
          label={shown ? 'Hide token' : 'Show token'}
          icon={shown ? EyeOff : Eye}
          onClick={() => setShown(!shown)}
        />
        {!tokenFromEnvironment && (
          <IconButton
            label="Renew token"
            icon={RefreshCw}
            onClick={async () => setRenewed((await run({ type: 'api.renew-token' })).ok)}
          />
        )}
        <CopyButton label="Copy token" text={token} />
      </div>
      <ErrorText error={error} />
    </div>
  )
}

function Activity({ today, failures }: { today: ApiDay; failures: ApiFailure[] }): ReactNode {
  const { calls, input, cached, output } = today
  const kept = input > 0 && `${percent(cached / input)}% of the input kept`
  return (
    <section aria-label="Activity">
      <h3>Activity</h3>
      <div className="setting">
        <div>
          <p className="setting-name">
            {calls === 0 ? 'No calls today' : `${plural(input + output, 'token')} today`}
          </p>
          <p className="hint">
            {calls === 0
              ? 'They count toward the daily ceiling, like those of your sessions.'
              : dotted(
                  plural(calls, 'call'),
                  `${formatNumber(input)} in`,
                  `${formatNumber(output)} out`,
                  kept,
                )}
          </p>
        </div>
      </div>
      {failures.length > 0 && (
        <ul className="api-failures" aria-label="Failed requests">
          {failures.map(({ at, status, message }, index) => (
            // biome-ignore lint/suspicious/noArrayIndexKey: two can be alike to the millisecond, and they hold no state
            <li key={index}>
              <span className="tag">{status}</span>
              <span className="grow">{message}</span>
              <time className="hint">{formatInstant(at)}</time>
            </li>
          ))}
        </ul>
      )}
    </section>
  )
}

function StandAlone({ count }: { count: number }): ReactNode {
  const { run, error } = useCommand()
  return (
    <section aria-label="Calls with no session">
      <h3>Calls with no session</h3>
      <div className="setting">
        <div>
          <p className="setting-name" role="status">
            {count === 0 ? 'No conversations stored' : `${plural(count, 'conversation')} stored`}
          </p>
          <p className="hint">
            They have no row on the rail. The latest are kept so that they continue quickly.
          </p>
        </div>
        <Button
          className="api-erase"
          aria-disabled={count === 0}
          onClick={() => run({ type: 'api.erase-stand-alone' })}
        >
          Erase them
        </Button>
        <ErrorText error={error} />
      </div>
    </section>
  )
}

/** Windows' `cmd` knows neither single quotes nor a backslash at a line's end. */
function exampleOf(url: string, token: string, windows: boolean): string {
  const body = '{"messages": [{"role": "user", "content": "Hello"}]}'
  return [
    `curl ${url}/chat/completions`,
    `-H "Authorization: Bearer ${token}"`,
    `-d ${windows ? JSON.stringify(body) : `'${body}'`}`,
  ].join(windows ? ' ^\n  ' : ' \\\n  ')
}
