import type { Walls } from '../sandbox.ts'

export interface Tokens {
  /** Whole prompts, summed. */
  input: number
  cached: number
  output: number
}

/** What an agent's output comes to, whichever agent it is. */
export type Step =
  | { type: 'reply'; text: string; calls: { name: string; arguments: unknown }[] }
  | { type: 'result' | 'note'; text: string }
  | { type: 'usage'; tokens: Tokens }
  | { type: 'end'; how: string }

export interface Launch extends Walls {
  command: string[]
}

export interface Agent extends AsyncDisposable {
  /** `scratch` is an empty folder for this one task. `check` is the command of a done check. */
  launch(prompt: string, scratch: string, check: string | null): Launch
  /** Reads one line of the agent's JSON output. */
  steps(line: unknown): Step[]
}

export const WINDOW = 8192
