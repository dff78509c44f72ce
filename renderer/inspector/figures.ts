/** The status panel's figures in words. Null is a figure that nobody has reported. */

import type { Progress, TaskWindow } from '../../shared/events.ts'
import type { SessionStatus } from '../../shared/limit-commands.ts'
import type { FlashAttention, ModelInMemory } from '../../shared/models.ts'
import type { SessionState } from '../../shared/session-state.ts'
import type { StatusReport } from '../../shared/status.ts'
import { addTokens, NO_TOKENS, type Tokens, type UsageRow } from '../../shared/usage.ts'
import { formatNumber } from '../../shared/wording.ts'
import { dotted, formatBytes, formatClock, formatCount, formatSpeed, percent, plural } from '../ui/format.ts'

export const WINDOW_SOURCES: Record<TaskWindow['windowSource'], string> = {
  setting: 'Set in Settings',
  model: 'Chosen for this model',
  server: 'Reported by the server',
  default: 'Assumed: none was reported',
}

export function contextFraction(context: StatusReport['context']): number | null {
  if (context === 'unknown' || context.budget_tokens === 'none') return null
  return context.used_tokens / context.budget_tokens
}

export function describeTokens({ input, cached, output }: StatusReport['tokens']): string | null {
  if (input === 'unknown' || output === 'unknown') return null
  return dotted(
    formatCount(input + output),
    cached !== 'unknown' && input > 0 && `${percent(cached / input)}% kept`,
  )
}

/** Tokens are counted as a turn ends, and some servers never count them. */
export function describeUncounted(
  { input, unreported_calls: turns }: StatusReport['tokens'],
  onEndpoint: boolean,
): string {
  if (input === 'unknown') return onEndpoint ? 'Not reported by the server' : 'No turn ran to its end'
  return `Leaves out ${plural(turns, 'turn')} ${onEndpoint ? 'that the server did not report' : 'cut short'}`
}

export function describeTimeLeft({ report, deadlinePassed }: SessionStatus): string {
  const { deadline } = report.time
  if (deadline === 'none') return 'none'
  if (deadlinePassed) return 'passed'
  const days = Math.floor(deadline.left_secs / 86_400)
  return `${days >= 2 ? plural(days, 'day') : formatClock(deadline.left_secs * 1000)} left`
}

export function describeTurns({ used, cap }: StatusReport['turns']): string {
  return cap === 'none' ? formatNumber(used) : `${formatNumber(used)} of ${formatNumber(cap)}`
}

export function describeAllowance({ used, left }: { used: number; left: number }): string {
  return describeTurns({ used, cap: used + left })
}

export function describeSpend(tokens: number, ceiling: number | 'none'): string {
  return ceiling === 'none' ? formatCount(tokens) : `${formatCount(tokens)} of ${formatCount(ceiling)}`
}

/** The running turn's speed, else the last turn's. */
export function describeSpeed(state: SessionState, progress: Progress | null): string | null {
  const speed = (progress?.phase === 'generating' ? progress.tokensPerSecond : null) ?? state.tokensPerSecond
  return speed === null ? null : formatSpeed(speed)
}

export type UsageSum = Omit<UsageRow, 'source' | 'model'>

export function totalUsage(rows: readonly UsageRow[]): UsageSum {
  return { ...rows.reduce(addTokens, NO_TOKENS), turns: rows.reduce((sum, { turns }) => sum + turns, 0) }
}

/** The other counts are parts of these two. */
export function describeSum({ input, output }: Tokens): string {
  return formatCount(input + output)
}

export function describeMemory(model: ModelInMemory | undefined): string {
  if (model === undefined) return 'not loaded'
  return model.bytes === null ? 'loading' : formatBytes(model.bytes)
}

export function describeFlashAttention({ used, auto, faster }: FlashAttention): string {
  const now = used === 'on' ? 'On' : 'Off'
  if (!auto) return now
  if (faster === null) return `${now} · default`
  return faster === used ? `${now} · measured` : `${now} · ${faster} at next load`
}
