import type { CallSource, Usage } from './events.ts'

/** `child`: the calls of a session's descendants. */
export type UsageSource = CallSource | 'child'

/** One UTC day's calls on one model for one project. It outlives the sessions that made them. */
export interface DayUsage {
  day: string
  model: string
  /** Null for chats. */
  project: string | null
  calls: number
  input: number
  cached: number
  output: number
  /** Input and output, with estimates for the calls that reported neither. */
  spent: number
}

/** `cacheWrite` is the part of the input that was evaluated, and `reasoning` the part of the output that was thought. */
export interface Tokens {
  input: number
  output: number
  cached: number
  cacheWrite: number
  reasoning: number
}

export interface UsageRow extends Tokens {
  source: UsageSource
  model: string
  turns: number
}

export const NO_TOKENS: Tokens = { input: 0, output: 0, cached: 0, cacheWrite: 0, reasoning: 0 }

export function tokensOf({ input, output, cached, reasoning }: Usage): Tokens {
  return {
    input,
    output,
    cached: cached ?? 0,
    cacheWrite: cached === null ? 0 : input - cached,
    reasoning: reasoning ?? 0,
  }
}

export function addTokens(a: Tokens, b: Tokens): Tokens {
  return {
    input: a.input + b.input,
    output: a.output + b.output,
    cached: a.cached + b.cached,
    cacheWrite: a.cacheWrite + b.cacheWrite,
    reasoning: a.reasoning + b.reasoning,
  }
}

/** Counts one turn in the totals by source and model. */
export function withUsage(rows: UsageRow[], source: UsageSource, model: string, turn: Tokens): UsageRow[] {
  const index = rows.findIndex((row) => row.source === source && row.model === model)
  const row = rows[index]
  if (row === undefined) return [...rows, { source, model, turns: 1, ...turn }]
  return rows.with(index, { source, model, turns: row.turns + 1, ...addTokens(row, turn) })
}
