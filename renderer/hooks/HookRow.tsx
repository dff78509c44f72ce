import './hooks.css'
import { TriangleAlert, Webhook } from 'lucide-react'
import type { ReactNode } from 'react'
import { DEED_WORDS } from '../../shared/hooks.ts'
import type { TranscriptItem } from '../../shared/transcript.ts'
import { Fold, PREVIEW_CHARS } from '../ui/Fold.tsx'

export function HookRow({ item }: { item: Extract<TranscriptItem, { kind: 'hook' }> }): ReactNode {
  const { key, hook, on, action, message } = item
  const icon =
    action === 'failed' ? <TriangleAlert className="hook-warning" size={14} /> : <Webhook size={14} />
  const head = (
    <>
      <span className="hook-deed truncate">
        Hook {hook} {DEED_WORDS[action]}:
      </span>{' '}
      <span className="fold-subject truncate">{message.slice(0, PREVIEW_CHARS)}</span>
    </>
  )
  return (
    <Fold id={key} icon={icon} head={head}>
      <p className="aside-text">{message}</p>
      <p className="hint">On {on}</p>
    </Fold>
  )
}
