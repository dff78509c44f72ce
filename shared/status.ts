/** The status report. The `session-status` tool returns it, and the inspector draws it. */
import { instantText } from './limits.ts'
import { isRunning, type SessionState } from './session-state.ts'

type Allowance = { used: number; left: number } | 'none'
type Sum = number | 'unknown'

/** A limit that is not set is `none`. A figure that nobody reported is `unknown`, never 0. */
export interface StatusReport {
  time: {
    elapsed_secs: number
    task_elapsed_secs: number | 'unknown'
    deadline: { at: string; left_secs: number } | 'none'
  }
  turns: { used: number; cap: number | 'none' }
  keep_working: Allowance
  done_check: Allowance
  context:
    | {
        used_tokens: number
        window_tokens: number | 'none'
        budget_tokens: number | 'none'
        budget_basis: 'context_window_less_output_cap' | 'max_input_tokens' | 'none'
        measured_by: 'actual' | 'estimate'
      }
    | 'unknown'
  tokens: { input: Sum; output: Sum; cached: Sum; cache_write: Sum; unreported_calls: number }
  spend: {
    tokens: number
    ceiling: number | 'none'
    machine: { tokens_today: number; ceiling: number } | 'none'
  }
}

/** What the session's own log does not hold. */
export interface Surroundings {
  now: number
  /** The one in force, which may be an ancestor's. */
  deadline: { at: number; leftMs: number } | null
  maxTurns: number | null
  machine: { tokensToday: number; ceiling: number } | null
}

const seconds = (ms: number): number => Math.max(0, Math.floor(ms / 1000))

function allowance(limit: { limit: number } | null, used = 0): Allowance {
  return limit ? { used, left: Math.max(0, limit.limit - used) } : 'none'
}

export function statusReport(
  state: SessionState,
  { now, deadline, maxTurns, machine }: Surroundings,
): StatusReport {
  const { task, limits, tokens } = state
  return {
    time: {
      elapsed_secs: seconds(now - state.createdAt),
      task_elapsed_secs: task && isRunning(state) ? seconds(now - task.startedAt) : 'unknown',
      deadline: deadline ? { at: instantText(deadline.at), left_secs: seconds(deadline.leftMs) } : 'none',
    },
    turns: { used: task?.turns ?? 0, cap: maxTurns ?? 'none' },
    keep_working: allowance(limits.keep_working, task?.keptWorking),
    done_check: allowance(limits.done_check, task?.reopened),
    context: contextOf(state),
    tokens: {
      input: tokens.input ?? 'unknown',
      output: tokens.output ?? 'unknown',
      cached: tokens.cached ?? 'unknown',
      cache_write: tokens.cacheWrite ?? 'unknown',
      unreported_calls: tokens.unreportedCalls,
    },
    spend: {
      tokens: state.spent,
      ceiling: limits.max_tokens ?? 'none',
      machine: machine ? { tokens_today: machine.tokensToday, ceiling: machine.ceiling } : 'none',
    },
  }
}

function contextOf({ contextTokens, measuredBy, window }: SessionState): StatusReport['context'] {
  if (contextTokens === null) return 'unknown'
  const basis = window?.inputCeiling ? 'max_input_tokens' : 'context_window_less_output_cap'
  return {
    used_tokens: contextTokens,
    window_tokens: window?.window ?? 'none',
    budget_tokens: window?.budget ?? 'none',
    budget_basis: window ? basis : 'none',
    measured_by: measuredBy,
  }
}
