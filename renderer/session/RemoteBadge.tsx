import './remote.css'
import { Globe } from 'lucide-react'
import type { ReactNode } from 'react'
import { remoteHost } from '../../shared/remote.ts'
import { useApp } from '../store/store.ts'

interface Props {
  /** Null is a local model, and undefined the app's model. */
  endpoint: string | null | undefined
  size: 'icon' | 'tag'
}

/** Says that a session's words leave this machine. */
export function RemoteBadge({ endpoint, size }: Props): ReactNode {
  const host = useApp((app) => remoteHost(endpoint === undefined ? app.settings.endpoint : endpoint))
  if (host === null) return null
  const title = `The model is not on this machine. The conversation, and what its tools read, is sent to ${host}.`
  return (
    <span className={size === 'icon' ? 'remote' : 'remote tag'} title={title}>
      <Globe size={11} aria-hidden />
      {size === 'tag' && 'Remote'}
      <span className="spoken">, sent to {host}</span>
    </span>
  )
}
