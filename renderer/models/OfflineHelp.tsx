import { ChevronRight } from 'lucide-react'
import { type ReactNode, useState, useSyncExternalStore } from 'react'
import { useApp } from '../store/store.ts'
import { useCommand } from '../store/use-command.ts'
import { Button } from '../ui/Button.tsx'
import { CopyButton } from '../ui/CopyButton.tsx'
import { ErrorText } from '../ui/ErrorText.tsx'
import { formatBytes } from '../ui/format.ts'

function followConnection(onChange: () => void): () => void {
  const listening = new AbortController()
  for (const type of ['online', 'offline']) addEventListener(type, onChange, { signal: listening.signal })
  return () => listening.abort()
}

/** It opens by itself when there is no network, or a download has failed with nothing to go on from. */
export function OfflineHelp(): ReactNode {
  const offline = useSyncExternalStore(followConnection, () => !navigator.onLine)
  const failed = useApp(
    ({ download, library }) => download?.state === 'failed' && library.unfinished.length === 0,
  )
  const model = useApp((app) => app.catalogue.find(({ recommended }) => recommended))
  const [toggled, setToggled] = useState<boolean | null>(null)
  const { run, error } = useCommand()
  if (!model) return null
  const open = toggled ?? (offline || failed)
  const address = `https://huggingface.co/${model.repository}/resolve/main/${model.file}`

  async function choose(): Promise<void> {
    const picked = await run({ type: 'dialog.pick-model' })
    if (picked.ok && picked.value !== null) await run({ type: 'model.use-file', path: picked.value })
  }

  return (
    <div className="offline-help">
      <Button look="quiet" aria-expanded={open} onClick={() => setToggled(!open)}>
        <ChevronRight className="chevron" size={14} />
        {offline ? 'This computer is offline. To get a model:' : 'No internet on this computer?'}
      </Button>
      {open && (
        <ol aria-label="Getting a model with no network">
          <li>
            On a computer with internet, download this file ({formatBytes(model.bytes)}):
            <div className="row offline-address">
              <code className="grow">{address}</code>
              <CopyButton label="Copy the address" text={address} />
            </div>
          </li>
          <li>
            Bring it here on a USB stick{model.bytes >= 2 ** 32 && ' formatted as exFAT'}. Copy it to this
            computer, or leave the stick in.
          </li>
          <li>
            <Button onClick={choose}>Choose the file…</Button>
            <ErrorText error={error} />
          </li>
        </ol>
      )}
    </div>
  )
}
