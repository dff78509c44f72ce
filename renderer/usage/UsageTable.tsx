import type { ReactNode } from 'react'
import { formatNumber } from '../../shared/wording.ts'
import { type Line, type Sums, sumOf } from './breakdown.ts'

const COLUMNS: [keyof Sums, string, hint?: string][] = [
  ['calls', 'Calls'],
  ['input', 'Input'],
  ['cached', 'Kept', 'The part of the input that was not read again'],
  ['output', 'Output'],
  ['spent', 'Spend', 'Input and output, with estimates for the calls that were not counted'],
]

export function UsageTable({ heading, lines }: { heading: string; lines: Line[] }): ReactNode {
  return (
    <table className="usage-table" aria-label={`Tokens by ${heading.toLowerCase()}`}>
      <thead>
        <tr>
          <th scope="col">{heading}</th>
          {COLUMNS.map(([part, label, hint]) => (
            <th key={part} scope="col" title={hint}>
              {label}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {lines.map((line) => (
          <tr key={line.key}>
            <th scope="row" className="truncate" title={line.key}>
              {line.series !== null && <span className="swatch" data-series={line.series} />}
              {line.label}
            </th>
            <Cells sums={line} />
          </tr>
        ))}
      </tbody>
      {lines.length > 1 && (
        <tfoot>
          <tr>
            <th scope="row">Total</th>
            <Cells sums={sumOf(lines)} />
          </tr>
        </tfoot>
      )}
    </table>
  )
}

function Cells({ sums }: { sums: Sums }): ReactNode {
  return COLUMNS.map(([part]) => <td key={part}>{formatNumber(sums[part])}</td>)
}
