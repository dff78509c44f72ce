import './hooks.css'
import { ChevronRight } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { create } from 'zustand'
import type { Command } from '../../shared/commands.ts'
import { NOT_COVERED, type Site, type TrustView } from '../../shared/trust.ts'
import { chooseExtensionProject } from '../extensions/ExtensionPage.tsx'
import { showDialog } from '../store/actions.ts'
import { useStore } from '../store/store.ts'
import { useAnswer } from '../store/use-answer.ts'
import { useCommand } from '../store/use-command.ts'
import { Button } from '../ui/Button.tsx'
import { ErrorText } from '../ui/ErrorText.tsx'
import { revealHidden } from '../ui/format.ts'
import { Modal } from '../ui/Modal.tsx'
import { baseName } from '../ui/paths.ts'
import { Runnables } from './Runnables.tsx'

const useSubject = create<{ site: Site; fromSettings: boolean }>(() => ({
  site: { project: '', folder: '' },
  fromSettings: false,
}))

export function showTrust(site: Site): void {
  useSubject.setState({ site, fromSettings: useStore.getState().dialog === 'settings' })
  showDialog('trust')
}

/** What it shows never changes under the user: a decision on files that have changed is refused, and then they are shown. */
export function TrustDialog(): ReactNode {
  const { site, fromSettings } = useSubject()
  const [refusals, setRefusals] = useState(0)
  const reply = useAnswer({ type: 'trust.read', ...site }, refusals)
  const view = reply?.ok ? reply.value : null
  const { run, pending, error } = useCommand()

  function close(): void {
    if (useStore.getState().dialog !== 'trust') return
    showDialog(fromSettings ? 'settings' : null)
    if (fromSettings) chooseExtensionProject(site.project)
  }

  async function decide(command: Command): Promise<void> {
    if (pending) return
    if ((await run(command)).ok) close()
    else setRefusals(refusals + 1)
  }

  const trusted = view?.state === 'trusted'
  const footer = (
    <>
      <div className="grow">
        <ErrorText error={error ?? (reply?.ok === false ? reply.error.message : null)} />
      </div>
      {(trusted || view?.state === 'changed') && (
        <Button onClick={() => decide({ type: 'trust.revoke', project: site.project })}>Revoke trust</Button>
      )}
      <Button onClick={close}>{trusted ? 'Done' : 'Not now'}</Button>
      {view && !trusted && (
        <Button
          look="primary"
          disabled={view.problems.length > 0}
          onClick={() => decide({ type: 'trust.grant', ...site, hash: view.hash })}
        >
          Trust
        </Button>
      )}
    </>
  )
  const name = baseName(site.project)
  return (
    <Modal title={trusted ? `You trust ${name}` : `Trust ${name}?`} className="trust-dialog" footer={footer}>
      <div className="settings">
        <p>
          These run with your rights, outside the sandbox, in every session of this project. Trust it only if
          you would run them yourself.
        </p>
        {view?.problems.map((problem) => (
          <ErrorText key={problem} error={problem} />
        ))}
        {view && (
          <>
            <section>
              <h3>What it runs</h3>
              <Runnables label="What it runs" runs={view.runs} />
              {view.runs.length === 0 && <p className="hint">Nothing that can be read.</p>}
            </section>
            <section>
              <h3>Files</h3>
              <p className="hint trust-about">A change to any of these asks again. {NOT_COVERED}</p>
              {view.files.map((file) => (
                <TrustedFile key={file.path + view.hash} site={site} file={file} />
              ))}
            </section>
          </>
        )}
      </div>
    </Modal>
  )
}

function TrustedFile({ site, file }: { site: Site; file: TrustView['files'][number] }): ReactNode {
  const [open, setOpen] = useState(false)
  return (
    <details className="hook-details trust-file" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <ChevronRight className="chevron" size={12} />
        <code>{revealHidden(file.path)}</code>
        {file.change && <span className="tag">{file.change}</span>}
      </summary>
      {open && <FileText site={site} path={file.path} />}
    </details>
  )
}

function FileText({ site, path }: { site: Site; path: string }): ReactNode {
  const reply = useAnswer({ type: 'trust.file', ...site, path })
  if (reply === null) return null
  if (!reply.ok) return <p className="hint">{reply.error.message}</p>
  return <pre className="hook-code">{revealHidden(reply.value)}</pre>
}
