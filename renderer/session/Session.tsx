import './session.css'
import { type ReactNode, useEffect } from 'react'
import { ApiDock, ApiInspector } from '../api/ApiSession.tsx'
import { SessionComposer } from '../composer/SessionComposer.tsx'
import { Inspector } from '../inspector/Inspector.tsx'
import { useReview } from '../review/review-store.ts'
import { stopTask } from '../store/actions.ts'
import { useStore } from '../store/store.ts'
import { useIsApi } from '../store/use-api.ts'
import { Transcript } from '../transcript/Transcript.tsx'
import { Part } from '../ui/Part.tsx'
import { PageSpinner } from '../ui/Spinner.tsx'
import { SessionHeader } from './SessionHeader.tsx'

export function Session({ id }: { id: string }): ReactNode {
  const state = useStore(({ view }) => view?.state)
  const inspector = useStore((store) => store.inspector)
  const diff = useReview(({ wide }) => wide)
  const Panel = useIsApi(id) ? ApiInspector : Inspector

  useEffect(() => {
    window.addEventListener('keydown', stopOnEscape)
    return () => window.removeEventListener('keydown', stopOnEscape)
  }, [])

  return (
    <div className="session" data-inspector={inspector} data-diff={diff}>
      <div className="session-centre">
        <SessionHeader session={id} />
        {state ? (
          <>
            <Part name="The transcript">
              <Transcript session={id} />
            </Part>
            {state.api ? (
              <ApiDock session={id} api={state.api} />
            ) : (
              <Part name="The composer">
                <SessionComposer session={id} state={state} />
              </Part>
            )}
          </>
        ) : (
          <PageSpinner label="Opening the session" />
        )}
      </div>
      {inspector && (
        <Part name="The inspector">
          <Panel session={id} />
        </Part>
      )}
    </div>
  )
}

/** A menu or dialog that takes the key prevents its default. Holding it down to close one stops nothing. */
function stopOnEscape(event: KeyboardEvent): void {
  if (event.key === 'Escape' && !event.defaultPrevented && !event.repeat) stopTask()
}
