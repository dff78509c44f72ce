import '../ui/series.css'
import './status.css'
import type { ReactNode } from 'react'
import type { ContextParts } from '../../shared/limits.ts'
import type { SessionState } from '../../shared/session-state.ts'
import type { StatusReport } from '../../shared/status.ts'
import { formatNumber } from '../../shared/wording.ts'
import { compactNow } from '../limits/limit-commands.ts'
import { useStore } from '../store/store.ts'
import { Button } from '../ui/Button.tsx'
import { formatCount, percent, plural } from '../ui/format.ts'
import { Figure } from './Figure.tsx'
import { contextFraction, WINDOW_SOURCES } from './figures.ts'

const NEARLY_FULL = 0.8

const PARTS: [keyof ContextParts, string][] = [
  ['opening', 'System and tools'],
  ['prompts', 'Prompts'],
  ['replies', 'Replies'],
  ['results', 'Tool results'],
  ['notes', 'Notes'],
  ['instructions', 'Instructions'],
]

const BASES = {
  context_window_less_output_cap: 'A prompt may fill the window less the output cap.',
  max_input_tokens: 'A prompt may reach the input ceiling in Settings.',
  none: undefined,
}

interface Props {
  session: string
  state: SessionState
  context: StatusReport['context']
}

export function Context({ session, state, context }: Props): ReactNode {
  const { window, contextParts } = state
  const compacting = useStore(({ view }) => view?.progress?.phase === 'compacting')
  const busy = compacting || state.queue.some(({ compact }) => compact)
  const fraction = contextFraction(context)
  const nearlyFull = fraction !== null && fraction >= NEARLY_FULL
  const used = fraction === null ? null : `${percent(fraction)}%${nearlyFull ? ', nearly full' : ''}`
  return (
    <section className="inspector-context" data-nearly-full={nearlyFull}>
      <dl>
        <Figure name="Context" value={used} />
      </dl>
      {fraction !== null && context !== 'unknown' && context.budget_tokens !== 'none' && (
        <>
          <Meter fraction={fraction} parts={contextParts} />
          <p className="hint" title={BASES[context.budget_basis]}>
            {context.measured_by === 'estimate' && '~'}
            {formatNumber(context.used_tokens)} of {formatNumber(context.budget_tokens)} tokens
          </p>
          {contextParts && <Legend parts={contextParts} total={context.used_tokens} />}
          <Button aria-disabled={busy} onClick={() => !busy && compactNow(session)}>
            {compacting ? 'Compacting…' : busy ? 'Compaction queued' : 'Compact now'}
          </Button>
        </>
      )}
      <dl>
        <Figure name="Window" value={window && plural(window.window, 'token')} />
      </dl>
      {window && <p className="hint">{WINDOW_SOURCES[window.windowSource]}</p>}
    </section>
  )
}

function Meter({ fraction, parts }: { fraction: number; parts: ContextParts | null }): ReactNode {
  const aria = { role: 'meter', 'aria-label': 'Context used', 'aria-valuenow': percent(fraction) }
  return (
    <div className="context-meter" {...aria}>
      <div style={{ width: `${Math.min(1, fraction) * 100}%` }}>
        {PARTS.map(
          ([part], index) =>
            !!parts?.[part] && <span key={part} data-series={index} style={{ flexGrow: parts[part] }} />,
        )}
      </div>
    </div>
  )
}

/** An endpoint's count comes after the parts were guessed, so they are scaled to it. */
function Legend({ parts, total }: { parts: ContextParts; total: number }): ReactNode {
  const scale = total / PARTS.reduce((sum, [part]) => sum + parts[part], 0)
  return (
    <ul className="context-parts" aria-label="What fills the window">
      {PARTS.map(
        ([part, label], index) =>
          parts[part] > 0 && (
            <li key={part}>
              <span className="swatch" data-series={index} />
              <span className="grow truncate">{label}</span> {formatCount(Math.round(parts[part] * scale))}
            </li>
          ),
      )}
    </ul>
  )
}
