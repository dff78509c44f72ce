import type { ReactNode } from 'react'
import type { CallRecord } from '../../shared/calls.ts'
import { formatNumber } from '../../shared/wording.ts'
import { formatCount, plural } from '../ui/format.ts'
import { describeCall, evaluatedOf, flagOf, totalsOf } from './call-figures.ts'

const HEIGHT = 72
/** Room above the tallest bar for a flag. */
const TOP = 8
/** A few calls are drawn as bars, not as slabs. */
const MIN_COLUMNS = 12
const BAR_SHARE = 0.75

/** A bar for each call, oldest first: the kept tokens, and on them the evaluated ones. */
export function CallChart({ records }: { records: readonly CallRecord[] }): ReactNode {
  const most = Math.max(1, ...records.map(({ input }) => input ?? 0))
  const column = 100 / Math.max(records.length, MIN_COLUMNS)
  const { kept, evaluated, breaks } = totalsOf(records)
  const label = `Tokens of ${plural(records.length, 'call')}: ${formatNumber(kept)} kept, ${formatNumber(evaluated)} evaluated, ${plural(breaks, 'break')}. The table has each call.`
  return (
    <figure className="call-chart">
      <p className="hint" aria-hidden="true">
        {formatCount(most)} tokens
      </p>
      <svg role="img" aria-label={label} width="100%" height={TOP + HEIGHT + 1}>
        <line x2="100%" y1={TOP - 0.5} y2={TOP - 0.5} className="call-scale" />
        <line x2="100%" y1={TOP + HEIGHT + 0.5} y2={TOP + HEIGHT + 0.5} />
        {records.map((record, index) => (
          <Bar
            key={record.id}
            record={record}
            left={index * column}
            width={column * BAR_SHARE}
            scale={HEIGHT / most}
          />
        ))}
      </svg>
      <figcaption className="hint">
        <span data-part="kept">Kept</span>
        <span data-part="evaluated">Evaluated</span>
        {records.some((record) => record.input !== null && record.cached === null) && (
          <span data-part="unknown">Not reported</span>
        )}
      </figcaption>
    </figure>
  )
}

interface BarProps {
  record: CallRecord
  /** In per cent of the chart's width. */
  left: number
  width: number
  scale: number
}

function Bar({ record, left, width, scale }: BarProps): ReactNode {
  const whole = Math.ceil((record.input ?? 0) * scale)
  const evaluated = evaluatedOf(record)
  const upper = evaluated === null ? whole : Math.ceil(evaluated * scale)
  const top = TOP + HEIGHT - whole
  const across = { x: `${left}%`, width: `${width}%` }
  return (
    <g>
      <title>{describeCall(record)}</title>
      <rect data-part={evaluated === null ? 'unknown' : 'evaluated'} {...across} y={top} height={upper} />
      <rect data-part="kept" {...across} y={top + upper} height={whole - upper} />
      {flagOf(record) && <circle cx={`${left + width / 2}%`} cy={top - 5} r={2.5} />}
    </g>
  )
}
