import { Check, X } from 'lucide-react'
import type { ReactNode } from 'react'
import { create } from 'zustand'
import type { Reply } from '../../shared/commands.ts'
import type { ModelTrial } from '../../shared/library.ts'
import type { ModelChoice } from '../../shared/models.ts'
import { send } from '../store/bridge.ts'
import { Button } from '../ui/Button.tsx'
import { ErrorText } from '../ui/ErrorText.tsx'
import { dotted, formatSpeed } from '../ui/format.ts'
import { Spinner } from '../ui/Spinner.tsx'

/** Kept outside the rows, since a trial goes on while another page is open. */
const useTrials = create<Record<string, 'running' | Reply<ModelTrial | null>>>(() => ({}))

const keyOf = ({ model, endpoint }: ModelChoice): string => `${endpoint} ${model}`

export function TryButton({ choice, name }: { choice: ModelChoice; name: string }): ReactNode {
  const key = keyOf(choice)
  const running = useTrials((trials) => trials[key] === 'running')

  async function start(): Promise<void> {
    useTrials.setState({ [key]: 'running' })
    useTrials.setState({ [key]: await send({ type: 'model.try', model: choice }) })
  }

  return (
    <Button
      aria-label={running ? `Stop trying ${name}` : `Try ${name}`}
      title="Measure its speed, and see whether it can call a tool"
      onClick={running ? () => send({ type: 'model.stop-try', model: choice }) : start}
    >
      {running ? 'Stop' : 'Try'}
    </Button>
  )
}

/** The library stores a file's last trial. An endpoint's lasts as long as the window. */
export function TrialLine({
  choice,
  stored,
}: {
  choice: ModelChoice
  stored?: ModelTrial | null
}): ReactNode {
  const latest = useTrials((trials) => trials[keyOf(choice)])
  if (latest === 'running')
    return (
      <p className="model-trial hint" role="status">
        <Spinner /> Loading it and making two short calls…
      </p>
    )
  if (latest && !latest.ok) return <ErrorText error={latest.error.message} />
  const trial = stored === undefined ? latest?.value : stored
  if (!trial) return null
  const { callsTools, reads, writes } = trial
  return (
    <p className="model-trial hint" role="status" data-passed={callsTools}>
      {callsTools ? <Check size={12} /> : <X size={12} />}
      {dotted(
        callsTools ? 'Called a tool' : 'Did not call the tool',
        reads !== null && `reads ${formatSpeed(reads)}`,
        writes !== null && `writes ${formatSpeed(writes)}`,
      )}
    </p>
  )
}
