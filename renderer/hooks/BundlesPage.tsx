import './hooks.css'
import { ChevronRight, FolderPlus, RefreshCw, Trash2 } from 'lucide-react'
import { Switch } from 'radix-ui'
import { type ReactNode, useEffect, useRef, useState } from 'react'
import { type BundleEntry, type BundlePreview, EXAMPLE_BUNDLE } from '../../shared/bundles.ts'
import { ExtensionList } from '../extensions/ExtensionList.tsx'
import { ExtensionPage, useExtensionProject } from '../extensions/ExtensionPage.tsx'
import { useExtensionsRevision } from '../store/revision.ts'
import { useAnswer } from '../store/use-answer.ts'
import { useCommand } from '../store/use-command.ts'
import { Button, IconButton } from '../ui/Button.tsx'
import { ErrorText } from '../ui/ErrorText.tsx'
import { revealHidden } from '../ui/format.ts'
import { Runnables } from './Runnables.tsx'
import { TrustNotice } from './TrustNotice.tsx'

export function BundlesPage(): ReactNode {
  const project = useExtensionProject()
  const revision = useExtensionsRevision()
  const reply = useAnswer({ type: 'bundles.list', project }, revision)
  const example = useAnswer({ type: 'bundles.preview', source: EXAMPLE_BUNDLE }, revision)
  const [preview, setPreview] = useState<BundlePreview | null>(null)
  const [removing, setRemoving] = useState<string | null>(null)
  const addButton = useRef<HTMLButtonElement>(null)
  const { run, pending, error } = useCommand()

  async function look(source?: string): Promise<void> {
    const found = await run({ type: 'bundles.preview', source })
    setPreview(found.ok ? found.value : null)
  }

  function settle(): void {
    setPreview(null)
    setRemoving(null)
    addButton.current?.focus()
  }

  async function install({ source, hash }: BundlePreview): Promise<void> {
    if (!pending) await run({ type: 'bundles.install', source, hash }).then(settle)
  }

  function actions({ id, name, scope, origin, on }: BundleEntry): ReactNode {
    if (scope !== 'user') return null
    return (
      <>
        {origin !== null && (
          <IconButton label={`Update ${name}`} icon={RefreshCw} onClick={() => look(origin)} />
        )}
        <IconButton label={`Remove ${name}`} icon={Trash2} onClick={() => setRemoving(id)} />
        <Switch.Root
          className="switch"
          aria-label={`Use ${name}`}
          checked={on}
          onCheckedChange={(next) => run({ type: 'bundles.switch', name, on: next })}
        >
          <Switch.Thumb />
        </Switch.Root>
      </>
    )
  }

  function details({ id, name, holds }: BundleEntry): ReactNode {
    if (removing !== id) return holds.length > 0 && <Holdings name={name} holds={holds} />
    return (
      <div className="row" role="status">
        <span className="grow hint">This deletes Flotilla’s copy. The folder that it came from stays.</span>
        <Button onClick={settle}>Keep</Button>
        <Button look="danger" onClick={() => run({ type: 'bundles.remove', name }).then(settle)}>
          Remove
        </Button>
      </div>
    )
  }

  const offer = example?.ok && !example.value?.replaces ? example.value : null
  return (
    <>
      <ExtensionPage
        title="Bundles"
        about="A folder of memories, skills, rules and hooks. Installing copies it and records each file’s hash. A file that changes is not loaded."
        actions={
          <Button ref={addButton} onClick={() => look()}>
            <FolderPlus size={14} /> Install from folder…
          </Button>
        }
      >
        {project !== null && <TrustNotice project={project} folder={project} always />}
        <div className="bundle-error">
          <ErrorText error={error ?? (reply?.ok === false ? reply.error.message : null)} />
        </div>
        {preview && (
          <Preview
            key={preview.hash}
            preview={preview}
            onCancel={settle}
            onInstall={() => install(preview)}
          />
        )}
        <ExtensionList
          label="Bundles"
          entries={reply?.ok ? reply.value : reply && []}
          empty="None yet. Install a folder that has a bundle.yaml, or try the example."
          actions={actions}
          details={details}
        />
      </ExtensionPage>
      {offer && (
        <section>
          <h3>Example</h3>
          <div className="extension-about row">
            <div className="grow">
              <p className="runnable-name">{offer.name}</p>
              <p className="hint">{offer.description}</p>
            </div>
            <Button onClick={() => install(offer)}>Install example</Button>
          </div>
          <Runnables label={`What ${offer.name} holds`} runs={offer.holds} />
        </section>
      )}
    </>
  )
}

function Holdings({ name, holds }: Pick<BundleEntry, 'name' | 'holds'>): ReactNode {
  return (
    <details className="hook-details">
      <summary>
        <ChevronRight className="chevron" size={12} /> What it holds
      </summary>
      <Runnables label={`What ${name} holds`} runs={holds} />
    </details>
  )
}

interface PreviewProps {
  preview: BundlePreview
  onCancel(): void
  onInstall(): void
}

function Preview({ preview, onCancel, onInstall }: PreviewProps): ReactNode {
  const { name, version, description, holds, replaces } = preview
  const card = useRef<HTMLElement>(null)
  useEffect(() => card.current?.focus(), [])
  return (
    <section ref={card} className="bundle-preview" aria-label="Before you install" tabIndex={-1}>
      <div>
        <p className="runnable-name">
          {name} <span className="hint">{revealHidden(version ?? '')}</span>
        </p>
        <p className="hint">{revealHidden(description)}</p>
      </div>
      <Runnables label={`What ${name} holds`} runs={holds} />
      <div className="row">
        <span className="grow hint">
          {holds.some(({ kind }) => kind === 'hook')
            ? 'Its hooks run with your rights, outside the sandbox.'
            : 'It runs nothing.'}
          {replaces && ` It replaces the installed ${name}.`}
        </span>
        <Button onClick={onCancel}>Cancel</Button>
        <Button look="primary" onClick={onInstall}>
          {replaces ? 'Update' : 'Install'}
        </Button>
      </div>
    </section>
  )
}
