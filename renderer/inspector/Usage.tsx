import type { ReactNode } from 'react'
import type { UsageRow, UsageSource } from '../../shared/usage.ts'
import { formatNumber } from '../../shared/wording.ts'
import { Disclosure } from '../ui/Disclosure.tsx'
import { describeSum, totalUsage, type UsageSum } from './figures.ts'

const SOURCES: Record<UsageSource, string> = {
  task: 'This session',
  child: 'Children',
  summary: 'Compaction',
  title: 'Title',
  recap: 'Recaps',
}

const PARTS: [keyof UsageSum, string][] = [
  ['turns', 'Turns'],
  ['input', 'Input'],
  ['cached', 'Kept'],
  ['cacheWrite', 'Cache write'],
  ['output', 'Output'],
  ['reasoning', 'Reasoning'],
]

export function Usage({ usage }: { usage: UsageRow[] }): ReactNode {
  if (usage.length === 0) return null
  const bySource = Object.keys(SOURCES).flatMap((name) => usage.filter(({ source }) => source === name))
  return (
    <section aria-label="Usage" className="usage">
      <h3>Usage</h3>
      {bySource.map((row) => (
        <Sum key={`${row.source} ${row.model}`} name={SOURCES[row.source]} model={row.model} sum={row} />
      ))}
      {usage.length > 1 && <Sum name="Total" sum={totalUsage(usage)} />}
    </section>
  )
}

function Sum({ name, model, sum }: { name: string; model?: string; sum: UsageSum }): ReactNode {
  return (
    <Disclosure name={name} hint={model} value={describeSum(sum)}>
      <table aria-label={model ? `${name}, ${model}` : name}>
        <tbody>
          {PARTS.map(([part, label]) => (
            <tr key={part} data-part={part}>
              <th scope="row">{label}</th>
              <td>{formatNumber(sum[part])}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </Disclosure>
  )
}
