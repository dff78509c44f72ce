import { type ReactNode, useState } from 'react'
import { MODES, type Mode } from '../../shared/settings.ts'
import { focusComposer, followTranscript } from '../store/actions.ts'
import { useApp } from '../store/store.ts'
import { useCommand } from '../store/use-command.ts'
import { Button } from '../ui/Button.tsx'
import { ErrorText } from '../ui/ErrorText.tsx'
import { MODE_TEXT } from '../ui/mode-text.ts'

const WORKING_MODES = MODES.filter((mode) => mode !== 'plan')

export function PlanApproval({ session }: { session: string }): ReactNode {
  const usual = useApp((app) => app.settings.mode)
  const [mode, setMode] = useState<Exclude<Mode, 'plan'>>(usual === 'plan' ? 'auto' : usual)
  const { run, pending, error } = useCommand()

  async function approve(): Promise<void> {
    if (pending || !(await run({ type: 'plan.approve', session, mode })).ok) return
    followTranscript()
    focusComposer()
  }

  return (
    <section className="dock-notice row" aria-label="Plan">
      <div className="grow">{error ? <ErrorText error={error} /> : 'The plan is ready.'}</div>
      <select
        className="input"
        aria-label="Mode to run the plan in"
        value={mode}
        onChange={({ target }) => setMode(WORKING_MODES[target.selectedIndex] ?? mode)}
      >
        {WORKING_MODES.map((each) => (
          <option key={each} value={each}>
            {MODE_TEXT[each].label} mode
          </option>
        ))}
      </select>
      <Button look="primary" onClick={approve}>
        Approve and run
      </Button>
    </section>
  )
}
