import type { ReactNode } from 'react'
import { formatNumber } from '../../shared/wording.ts'
import { formatCount, plural } from '../ui/format.ts'
import { formatDay, type Series } from './breakdown.ts'

/** A bar for each day, oldest first. */
export function UsageChart({ days, parts }: { days: string[]; parts: Series[] }): ReactNode {
  const totals = days.map((_, index) => parts.reduce((sum, { tokens }) => sum + (tokens[index] ?? 0), 0))
  const most = Math.max(1, ...totals)
  const peak = formatDay(days[totals.indexOf(most)] ?? days[0] ?? '')
  const label = `Tokens on each of ${plural(days.length, 'day')}. The most was ${formatNumber(most)}, on ${peak}. The table has the figures.`
  return (
    <figure className="usage-chart">
      <p className="hint" aria-hidden="true">
        {formatCount(most)} tokens
      </p>
      <div className="usage-bars" role="img" aria-label={label}>
        {days.map((day, index) => {
          const own = parts
            .map((part) => ({ ...part, count: part.tokens[index] ?? 0 }))
            .filter(({ count }) => count > 0)
          const title = [
            `${formatDay(day)}: ${plural(totals[index] ?? 0, 'token')}`,
            ...own.map((part) => `${part.label}: ${formatNumber(part.count)}`),
          ].join('\n')
          return (
            <div key={day} title={title}>
              {own.map(({ series, count }) => (
                <span key={series} data-series={series} style={{ height: `${(count / most) * 100}%` }} />
              ))}
            </div>
          )
        })}
      </div>
      <p className="usage-axis hint" aria-hidden="true">
        <span>{formatDay(days[0] ?? '')}</span>
        <span>Today</span>
      </p>
      <figcaption className="hint">
        {parts.map((part) => (
          <span key={part.series} className="truncate">
            <span className="swatch" data-series={part.series} /> {part.label}
          </span>
        ))}
      </figcaption>
    </figure>
  )
}
