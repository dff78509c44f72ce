import { once } from '../ui/once.ts'
import './actions.css'
import { GitFork, RefreshCw } from 'lucide-react'
import type { ReactNode } from 'react'
import { act, focusComposer, followTranscript, goToSession, showError } from '../store/actions.ts'
import { send } from '../store/bridge.ts'
import { useIsApi } from '../store/use-api.ts'
import { IconButton } from '../ui/Button.tsx'

export const RETRY_HINT =
  'Send the last prompt again, in place of what followed it. Files are not reverted: /undo does that.'

interface Props {
  /** `corner` floats over the item's top edge, `below` has a line of its own, and `beside` ends a one-line row. */
  place: 'corner' | 'below' | 'beside'
  /** Whether they show without the pointer or the focus. */
  always?: boolean
  children: ReactNode
}

/** What can be done with one item of the transcript. */
export function Actions({ place, always, children }: Props): ReactNode {
  return (
    <div className="actions" data-place={place} data-always={always}>
      {children}
    </div>
  )
}

export function ForkButton({ session, messageId }: { session: string; messageId: string }): ReactNode {
  if (useIsApi(session)) return null

  async function fork(): Promise<void> {
    const reply = await send({ type: 'session.fork', session, messageId })
    if (reply.ok) goToSession(reply.value.session)
    else showError(reply.error.message)
  }

  return <IconButton label="Fork from here" icon={GitFork} onClick={once(fork)} />
}

export function RetryButton({ session }: { session: string }): ReactNode {
  if (useIsApi(session)) return null

  async function retry(): Promise<void> {
    if (!(await act({ type: 'task.retry', session }))) return
    followTranscript()
    focusComposer()
  }

  return <IconButton label="Retry" title={`Retry. ${RETRY_HINT}`} icon={RefreshCw} onClick={once(retry)} />
}
