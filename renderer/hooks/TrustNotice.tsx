import { focusComposer } from '../store/actions.ts'
import './hooks.css'
import { ShieldAlert, ShieldCheck, ShieldQuestion, X } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { Site, TrustView } from '../../shared/trust.ts'
import { useExtensionsRevision } from '../store/revision.ts'
import { useAnswer } from '../store/use-answer.ts'
import { Button, IconButton } from '../ui/Button.tsx'
import { showTrust } from './TrustDialog.tsx'

interface Props extends Site {
  /** It looks again when this changes. */
  revision?: unknown
  /** Shows a trust that holds too, so that it can be revoked. */
  always?: boolean
}

const HIDDEN_KEY = 'trust-notice-hidden'
const KINDS = ['hook', 'bundle', 'MCP server']
const LIST = new Intl.ListFormat('en')

/** Says that a project has things of its own to run, and that they do not. */
export function TrustNotice({ project, folder, revision, always }: Props): ReactNode {
  const reply = useAnswer({ type: 'trust.read', project, folder }, `${useExtensionsRevision()} ${revision}`)
  const [hidden, setHidden] = useState(() => localStorage.getItem(HIDDEN_KEY) ?? '')
  const view = reply?.ok && reply.value.folder === folder ? reply.value : null
  if (view === null || view.state === 'none' || (view.state === 'trusted' && !always)) return null
  const mayHide = !always && !view.blocks
  if (mayHide && hidden.includes(view.hash)) return null

  /** Until the files change. Settings still shows it. */
  function hide(hash: string): void {
    const all = [hash, ...hidden.split(' ')].slice(0, 100).join(' ')
    localStorage.setItem(HIDDEN_KEY, all)
    setHidden(all)
    focusComposer()
  }

  const Icon = view.state === 'trusted' ? ShieldCheck : view.blocks ? ShieldAlert : ShieldQuestion
  return (
    <div className="trust-notice row" data-state={view.state}>
      <Icon size={15} />
      <span className="grow">{wordsFor(view)}</span>
      <Button onClick={() => showTrust({ project, folder })}>
        {view.state === 'trusted' ? 'Review…' : 'Review and trust…'}
      </Button>
      {mayHide && <IconButton label="Hide this notice" icon={X} onClick={() => hide(view.hash)} />}
    </div>
  )
}

function wordsFor({ state, runs, blocks }: TrustView): string {
  const kinds = KINDS.filter((kind) => runs.some((run) => run.kind === kind)).map((kind) => `${kind}s`)
  const things = LIST.format(kinds) || 'extensions'
  if (state === 'trusted') return `You trust this project’s own ${things}.`
  if (state === 'untrusted') return `This project has its own ${things}. They are off until you trust it.`
  return `This project’s own ${things} changed since you trusted it. ${blocks ? 'No tool runs until you decide.' : 'They are off.'}`
}
