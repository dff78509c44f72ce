import './store-banner.css'
import { type ReactNode, useState } from 'react'
import { FAULT_TITLES, type StoreProblem } from '../../shared/store-problem.ts'
import { act, focusComposer } from '../store/actions.ts'
import { send } from '../store/bridge.ts'
import { useApp } from '../store/store.ts'
import { Button } from '../ui/Button.tsx'
import { ErrorText } from '../ui/ErrorText.tsx'

export function StoreBanner(): ReactNode {
  const problem = useApp((app) => app.storeProblem)
  return problem && <Banner key={problem.fault} {...problem} />
}

function Banner({ fault, dataDir }: StoreProblem): ReactNode {
  const [tried, setTried] = useState(false)
  const damaged = fault === 'damaged'
  const step = fault === 'full' ? 'Free some space' : 'Make it writable'

  async function retry(): Promise<void> {
    const { ok } = await send({ type: 'store.retry' })
    if (ok) focusComposer()
    else setTried(true)
  }

  return (
    <section className="store-banner row" aria-label="Data folder">
      <div className="grow">
        <ErrorText error={`${FAULT_TITLES[fault]}.${tried ? ' Trying again did not help.' : ''}`} />
        <p className="hint">
          {damaged
            ? 'Part of it cannot be read. A repair keeps all the rest.'
            : `${step}. Until then nothing is saved, and what you type is kept only while Flotilla is open.`}
        </p>
      </div>
      <Button look="quiet" title={dataDir} onClick={() => act({ type: 'store.show-folder' })}>
        Show folder
      </Button>
      {damaged ? (
        <Button onClick={() => act({ type: 'store.repair' })}>Repair…</Button>
      ) : (
        <Button onClick={retry}>Try again</Button>
      )}
    </section>
  )
}
