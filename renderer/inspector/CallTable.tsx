import { CircleAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import type { CallRecord } from '../../shared/calls.ts'
import { formatNumber } from '../../shared/wording.ts'
import { dotted, formatCount, formatSpeed } from '../ui/format.ts'
import { evaluatedOf, flagOf, formatWait } from './call-figures.ts'

const CLOCK = new Intl.DateTimeFormat('en-US', { hour: '2-digit', minute: '2-digit', hourCycle: 'h23' })
/** From here a count is shortened, so that four columns fit the narrowest panel. */
const LONG_COUNT = 100_000

/** Newest first. A call's model is named where it is not that of the call below. */
export function CallTable({ records }: { records: readonly CallRecord[] }): ReactNode {
  return (
    <table className="call-table" aria-label="Calls">
      <thead>
        <tr>
          <th scope="col" aria-label="Step">
            #
          </th>
          <th scope="col">Kept</th>
          <th scope="col" aria-label="Evaluated" title="Evaluated">
            Eval.
          </th>
          <th scope="col" aria-label="Output" title="Output">
            Out
          </th>
        </tr>
      </thead>
      {records
        .map((record, index) => (
          <Call key={record.id} record={record} namesModel={records[index - 1]?.model !== record.model} />
        ))
        .toReversed()}
    </table>
  )
}

function Call({ record, namesModel }: { record: CallRecord; namesModel: boolean }): ReactNode {
  const { step, at, source, model, input, cached, output, firstTokenMs, tokensPerSecond } = record
  const flag = flagOf(record)
  const time = new Date(at)
  const context = dotted(
    source === 'title' && 'Title',
    source === 'recap' && 'Recap',
    source === 'summary' && 'Summary',
    namesModel && model,
  )
  return (
    <tbody>
      <tr>
        <th scope="rowgroup">{step}</th>
        {input === null ? (
          <td colSpan={3} className="call-unknown">
            {record.running ? 'Running…' : 'Not counted'}
          </td>
        ) : (
          <>
            <Count value={cached} />
            <Count value={evaluatedOf(record)} />
            <Count value={output} />
          </>
        )}
      </tr>
      <tr>
        <td colSpan={4} className="call-detail">
          <p className="call-timing">
            <time dateTime={time.toISOString()} title={time.toLocaleString('en-US')}>
              {CLOCK.format(time)}
            </time>
            {firstTokenMs !== null && (
              <span title="Time to the first token">
                {formatWait(firstTokenMs)}
                <span className="call-spoken"> to the first token</span>
              </span>
            )}
            {tokensPerSecond !== null && <span>{formatSpeed(tokensPerSecond)}</span>}
          </p>
          {input !== null && cached === null && <p>{formatNumber(input)} in; kept not reported</p>}
          {context && (
            <p className="truncate" title={model}>
              {context}
            </p>
          )}
          {flag && (
            <div className="call-flag">
              <CircleAlert size={12} />
              <p>
                <strong>{flag.title}.</strong> {flag.detail}
              </p>
            </div>
          )}
        </td>
      </tr>
    </tbody>
  )
}

function Count({ value }: { value: number | null }): ReactNode {
  if (value === null)
    return (
      <td className="call-unknown" aria-label="unknown">
        –
      </td>
    )
  return value < LONG_COUNT ? (
    <td>{formatNumber(value)}</td>
  ) : (
    <td title={formatNumber(value)}>{formatCount(value)}</td>
  )
}
