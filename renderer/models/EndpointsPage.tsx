import type { ReactNode } from 'react'
import { useApp } from '../store/store.ts'
import { EndpointForm } from './EndpointForm.tsx'
import { EndpointRow } from './EndpointRow.tsx'

export function EndpointsPage(): ReactNode {
  const any = useApp((app) => app.library.endpoints.length > 0)
  // The app's endpoint may have been named in `config.yaml` alone.
  const unsaved = useApp(({ settings: { endpoint }, library }) =>
    library.endpoints.some(({ url }) => url === endpoint) ? null : endpoint,
  )
  return (
    <>
      <section>
        <h3>Add an OpenAI-style server</h3>
        <EndpointForm initialUrl={unsaved ?? ''} />
      </section>
      {any && (
        <section>
          <h3>Your endpoints</h3>
          <EndpointList />
        </section>
      )}
    </>
  )
}

export function EndpointList(): ReactNode {
  const endpoints = useApp((app) => app.library.endpoints)
  if (endpoints.length === 0) return null
  return (
    <ul className="catalogue" aria-label="Endpoints">
      {endpoints.map((endpoint) => (
        <EndpointRow key={endpoint.url} endpoint={endpoint} />
      ))}
    </ul>
  )
}
