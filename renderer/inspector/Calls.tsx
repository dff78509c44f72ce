import './calls.css'
import { Switch } from 'radix-ui'
import { type ReactNode, useId, useState } from 'react'
import type { CallRecord } from '../../shared/calls.ts'
import { formatNumber } from '../../shared/wording.ts'
import { Button } from '../ui/Button.tsx'
import { formatCount, percent } from '../ui/format.ts'
import { CallChart } from './CallChart.tsx'
import { CallTable } from './CallTable.tsx'
import { flagOf, totalsOf } from './call-figures.ts'
import { Figure } from './Figure.tsx'
import { useCalls } from './use-calls.ts'

/** As many bars as the narrowest panel can tell apart. It also bounds what a long session draws. */
const PAGE = 40

export function Calls({ session }: { session: string }): ReactNode {
  const records = useCalls(session)
  if (records === null) return null
  if (records.length > 0) return <CallPages records={records} />
  return (
    <section>
      <p>No calls yet</p>
      <p className="hint">
        Send a prompt. Each call to the model shows here, with the tokens that it kept and those that it had
        to evaluate.
      </p>
    </section>
  )
}

function CallPages({ records }: { records: readonly CallRecord[] }): ReactNode {
  const id = useId()
  const [flaggedOnly, setFlaggedOnly] = useState(false)
  // Null follows the newest call. An older page stays put while calls arrive.
  const [pageEnd, setPageEnd] = useState<number | null>(null)
  const flagged = records.filter(flagOf)
  const listed = flaggedOnly ? flagged : records
  const end = pageEnd ?? listed.length
  const page = listed.slice(Math.max(0, end - PAGE), end)
  const { kept, evaluated, breaks } = totalsOf(records)
  const counted = kept + evaluated > 0
  const turnTo = (next: number): void => {
    if (next > 0) setPageEnd(next >= listed.length ? null : next)
  }
  return (
    <>
      <section>
        <dl>
          <Figure
            name="Kept"
            value={counted ? `${formatCount(kept)} · ${percent(kept / (kept + evaluated))}%` : null}
            title="Input that was not read again, over all calls."
          />
          <Figure name="Evaluated" value={counted ? formatCount(evaluated) : null} />
          <Figure
            name="Breaks"
            value={counted ? formatNumber(breaks) : null}
            title="Calls that reused less than they could have."
          />
        </dl>
        {flagged.length > 0 && (
          <div className="row call-filter">
            <label className="grow" htmlFor={id}>
              Flagged only
            </label>
            <Switch.Root
              id={id}
              className="switch"
              checked={flaggedOnly}
              onCheckedChange={(checked) => {
                setFlaggedOnly(checked)
                setPageEnd(null)
              }}
            >
              <Switch.Thumb />
            </Switch.Root>
          </div>
        )}
      </section>
      <section>
        {page.some(({ input }) => input !== null) && <CallChart records={page} />}
        {listed.length > PAGE && (
          // Not `disabled`, which would drop the keyboard's focus at the last page.
          <nav className="call-pages" aria-label="Pages of calls">
            <Button aria-disabled={end <= PAGE} onClick={() => turnTo(end - PAGE)}>
              Older
            </Button>
            <Button aria-disabled={pageEnd === null} onClick={() => turnTo(end + PAGE)}>
              Newer
            </Button>
          </nav>
        )}
        <CallTable records={page} />
      </section>
    </>
  )
}
