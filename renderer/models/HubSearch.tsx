import { TriangleAlert } from 'lucide-react'
import { type ReactNode, useId, useState } from 'react'
import type { HubListing } from '../../shared/library.ts'
import { modelName, quantisationOf } from '../../shared/model-name.ts'
import { send } from '../store/bridge.ts'
import { useApp } from '../store/store.ts'
import { useCommand } from '../store/use-command.ts'
import { Button } from '../ui/Button.tsx'
import { ErrorText } from '../ui/ErrorText.tsx'
import { dotted, formatBytes } from '../ui/format.ts'
import { Spinner } from '../ui/Spinner.tsx'
import { DownloadRow } from './DownloadRow.tsx'

export function HubSearch(): ReactNode {
  const id = useId()
  const [name, setName] = useState('')
  const [listing, setListing] = useState<HubListing | null>(null)
  const busy = useApp((app) => app.download !== null && app.download.state !== 'failed')
  const { run, pending, error, setError } = useCommand()
  const chosen = listing?.models.find((model) => model.id === listing.chosen)

  async function lookUp(): Promise<void> {
    setListing(null)
    const reply = await run({ type: 'model.look-up', name })
    if (reply.ok) setListing(reply.value)
  }

  /** From here on the download has a row, which shows its failure too. */
  async function download(wanted: string): Promise<void> {
    setListing(null)
    document.getElementById(`${id}name`)?.focus()
    await send({ type: 'model.download', id: wanted })
  }

  return (
    <div className="stack">
      <form
        className="row"
        onSubmit={(event) => {
          event.preventDefault()
          if (!pending) void lookUp()
        }}
      >
        <input
          id={`${id}name`}
          className="input grow"
          aria-label="Name or address on Hugging Face"
          placeholder="owner/name, or the address of its page"
          spellCheck={false}
          maxLength={2000}
          value={name}
          aria-invalid={error !== null}
          onChange={(event) => {
            setName(event.target.value)
            setError(null)
          }}
        />
        {pending && <Spinner />}
        <Button type="submit" disabled={!name.trim()}>
          Look up
        </Button>
      </form>
      <ErrorText error={error} />
      {listing && chosen && (
        <div className="chooser-field">
          <label htmlFor={`${id}file`}>Quantisation</label>
          <div className="row">
            <select
              id={`${id}file`}
              className="input grow"
              value={chosen.id}
              onChange={(event) => setListing({ ...listing, chosen: event.target.value })}
            >
              {listing.models.map((model) => (
                <option key={model.id} value={model.id}>
                  {dotted(
                    model.quantisation,
                    formatBytes(model.bytes),
                    modelName(model.file),
                    !model.fits && 'too large',
                  )}
                </option>
              ))}
            </select>
            <Button look="primary" disabled={busy} onClick={() => download(chosen.id)}>
              Download
            </Button>
          </div>
          <p className={chosen.fits ? 'hint' : 'model-problem hint'} role="status">
            {!chosen.fits && <TriangleAlert size={12} />}
            {dotted(
              chosen.fits
                ? 'Its weights fit in this machine’s memory'
                : 'Too large for this machine’s memory',
              chosen.parts > 1 && `${chosen.parts} parts`,
              chosen.vision && 'with its projector',
            )}
          </p>
        </div>
      )}
      <HubDownloads />
    </div>
  )
}

/** The downloads that are not the catalogue's, which shows its own. */
export function HubDownloads(): ReactNode {
  const running = useApp((app) => app.download?.id)
  const unfinished = useApp((app) => app.library.unfinished)
  const ids = [...new Set([running ?? '', ...unfinished.map(({ id }) => id)])].filter((id) =>
    id.includes('/'),
  )
  if (ids.length === 0) return null
  return (
    <ul className="catalogue" aria-label="Downloads">
      {ids.sort().map((id) => (
        <DownloadRow key={id} id={id} name={modelName(id)} tag={quantisationOf(id) ?? false} />
      ))}
    </ul>
  )
}
