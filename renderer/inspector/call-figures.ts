/** The Calls panel's figures in words. */
import type { BreakCause, CallRecord } from '../../shared/calls.ts'
import { formatNumber } from '../../shared/wording.ts'
import { formatDuration, plural } from '../ui/format.ts'

const CAUSES: Record<BreakCause, string> = {
  opening: 'System prompt or tools changed',
  'fresh-start': 'Fresh start',
  compaction: 'Compaction',
  model: 'Model changed',
  edited: 'History edited',
  evicted: 'State evicted',
}

export function evaluatedOf({ input, cached }: CallRecord): number | null {
  return input === null || cached === null ? null : Math.max(0, input - cached)
}

/** Sums over the calls that reported what they kept. No claim counts for more than its input. */
export function totalsOf(records: readonly CallRecord[]): {
  kept: number
  evaluated: number
  breaks: number
} {
  const totals = { kept: 0, evaluated: 0, breaks: 0 }
  for (const record of records) {
    totals.kept += Math.min(record.cached ?? 0, record.input ?? 0)
    totals.evaluated += evaluatedOf(record) ?? 0
    if (record.cause !== null) totals.breaks += 1
  }
  return totals
}

/** What is wrong with a call, if anything. */
export function flagOf(record: CallRecord): { title: string; detail: string } | null {
  const { cause, reusable, cached, input, endpoint, overclaimed } = record
  if (overclaimed) {
    const could = (cached ?? 0) > (input ?? 0) ? input : reusable
    return {
      title: 'Doubtful count',
      detail: `The server had seen only ${plural(could ?? 0, 'token')} of this prompt.`,
    }
  }
  if (cause === null) return null
  const lost =
    reusable === null || cause === 'model'
      ? `The ${reusable === null ? 'opening' : 'history'} was read again.`
      : `${plural(reusable - (cached ?? 0), 'token')} read again.`
  const hedge =
    endpoint && cause === 'evicted' ? ' The server dropped its cache, or rewrote the history.' : ''
  return { title: CAUSES[cause], detail: lost + hedge }
}

export function formatWait(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)} ms`
  return ms < 9950 ? `${(ms / 1000).toFixed(1)} s` : formatDuration(ms)
}

export function describeCall(record: CallRecord): string {
  const evaluated = evaluatedOf(record)
  const counts =
    evaluated === null
      ? 'not reported'
      : `${formatNumber(record.cached ?? 0)} kept, ${formatNumber(evaluated)} evaluated`
  return [`Step ${record.step}: ${counts}`, flagOf(record)?.title].filter(Boolean).join('. ')
}
