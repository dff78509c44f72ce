import '../settings/settings.css'
import '../ui/series.css'
import './usage.css'
import { Tabs } from 'radix-ui'
import { type ReactNode, useEffect, useState } from 'react'
import type { Reply } from '../../shared/commands.ts'
import type { LimitResults } from '../../shared/limit-commands.ts'
import { formatNumber } from '../../shared/wording.ts'
import { SettingField } from '../settings/SettingField.tsx'
import { send } from '../store/bridge.ts'
import { useApp } from '../store/store.ts'
import { ErrorText } from '../ui/ErrorText.tsx'
import { Modal } from '../ui/Modal.tsx'
import { ProgressBar } from '../ui/ProgressBar.tsx'
import { PageSpinner } from '../ui/Spinner.tsx'
import { TabList } from '../ui/TabList.tsx'
import { breakdown, type Grouping, sumOf } from './breakdown.ts'
import { UsageChart } from './UsageChart.tsx'
import { UsageTable } from './UsageTable.tsx'

type Usage = LimitResults['usage.read']

const RANGES = [7, 30, 90]
const GROUPINGS: [Grouping, string][] = [
  ['day', 'Day'],
  ['model', 'Model'],
  ['project', 'Project'],
]

export function UsageDialog(): ReactNode {
  const [range, setRange] = useState(30)
  const reply = useUsage(range)
  return (
    <Modal title="Usage" className="usage-dialog">
      {reply === null && <PageSpinner label="Reading the usage" />}
      {reply?.ok === false && <ErrorText error={reply.error.message} />}
      {reply?.ok && (
        <>
          <Today usage={reply.value} />
          <SettingField name="daily_tokens" />
          <Tabs.Root defaultValue="day">
            <div className="usage-controls row">
              <TabList className="inspector-tabs grow" aria-label="Group by">
                {GROUPINGS.map(([by]) => (
                  <Tabs.Trigger key={by} value={by}>
                    By {by}
                  </Tabs.Trigger>
                ))}
              </TabList>
              <select
                className="input"
                aria-label="Period"
                value={range}
                onChange={(event) => setRange(Number(event.target.value))}
              >
                {RANGES.map((days) => (
                  <option key={days} value={days}>
                    Last {days} days
                  </option>
                ))}
              </select>
            </div>
            {GROUPINGS.map(([by, heading]) => (
              <Tabs.Content key={by} value={by}>
                <Grouped usage={reply.value} by={by} heading={heading} />
              </Tabs.Content>
            ))}
          </Tabs.Root>
        </>
      )}
    </Modal>
  )
}

function useUsage(days: number): Reply<Usage> | null {
  const [reply, setReply] = useState<Reply<Usage> | null>(null)
  const rows = useApp((app) => app.rows)
  // biome-ignore lint/correctness/useExhaustiveDependencies: a session's row changes when its call ends
  useEffect(() => {
    void send({ type: 'usage.read', days }).then(setReply)
  }, [days, rows])
  return reply
}

function Today({ usage: { days, rows } }: { usage: Usage }): ReactNode {
  const ceiling = useApp((app) => app.settings.daily_tokens)
  const { spent } = sumOf(rows.filter(({ day }) => day === days.at(-1)))
  return (
    <section className="usage-today" aria-label="Today">
      <p>
        <strong>{formatNumber(spent)}</strong> {ceiling !== null && `of ${formatNumber(ceiling)} `}tokens
        today (UTC)
      </p>
      {ceiling !== null && <ProgressBar kind="meter" label="Daily ceiling used" fraction={spent / ceiling} />}
    </section>
  )
}

function Grouped({ usage, by, heading }: { usage: Usage; by: Grouping; heading: string }): ReactNode {
  const { days, rows } = usage
  if (rows.length === 0)
    return (
      <p className="usage-empty">
        No tokens were spent in these days. Start a task, and its calls show here.
      </p>
    )
  const { lines, parts } = breakdown(days, rows, by)
  return (
    <>
      <UsageChart days={days} parts={parts} />
      <UsageTable heading={heading} lines={lines} />
    </>
  )
}
