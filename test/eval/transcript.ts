import type { Step, Tokens } from './agents/agent.ts'

/** A greedy model that has had the same turn this often in a row does not leave it. */
const SAME_TURNS = 4

function shown(step: Step): string[] {
  if (step.type === 'usage' || step.type === 'end') return []
  if (step.type !== 'reply') return [`${step.type}: ${step.text.trimEnd().replaceAll('\n', '\n  | ')}`]
  const calls = step.calls.map((call) => `call: ${call.name} ${JSON.stringify(call.arguments)}`)
  return step.text ? [`says: ${step.text}`, ...calls] : calls
}

export function transcriptOf(steps: Step[]): string {
  return steps.flatMap(shown).join('\n')
}

/** The last reply, unless it went on to call a tool. */
export function answerOf(steps: Step[]): string {
  const reply = steps.findLast((step) => step.type === 'reply')
  return reply?.calls.length === 0 ? reply.text : ''
}

/** Whether the latest whole turns are the same in every word, results included. */
export function isLooping(steps: Step[]): boolean {
  if (steps.at(-1)?.type !== 'result') return false
  const starts = steps.flatMap((step, index) => (step.type === 'reply' ? [index] : [])).slice(-SAME_TURNS)
  const turns = starts.map((start, index) => transcriptOf(steps.slice(start, starts[index + 1])))
  return turns.length === SAME_TURNS && new Set(turns).size === 1
}

export function costOf(steps: Step[]): Tokens & { turns: number } {
  const used = steps.flatMap((step) => (step.type === 'usage' ? [step.tokens] : []))
  const sum = (key: keyof Tokens): number => used.reduce((total, tokens) => total + tokens[key], 0)
  return { turns: used.length, input: sum('input'), cached: sum('cached'), output: sum('output') }
}
