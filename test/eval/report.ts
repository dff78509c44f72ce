import type { Tokens } from './agents/agent.ts'
import type { Level } from './task.ts'

export interface Row extends Tokens {
  task: string
  level: Level
  heldOut: boolean
  passed: boolean
  turns: number
  seconds: number
  ended: string
}

/** What must be the same for one run to go on from another. */
export interface Setup {
  agent: string
  model: string
  doneCheck: boolean
  seconds: number
}

export interface Results {
  setup: Setup
  machine: string
  rows: Row[]
}

function columns(
  words: [string, string, string, string],
  numbers: (string | number)[],
  last: string,
): string {
  const widths = [21, 8, 10, 6]
  const left = words.map((word, index) => word.padEnd(widths[index] ?? 0)).join('')
  return `${left}${numbers.map((number) => String(number).padStart(8)).join('')}  ${last}`
}

export const HEADING = columns(
  ['task', 'level', 'set', 'result'],
  ['turns', 'input', 'cached', 'output', 'seconds'],
  'ended',
)

export function lineOf(row: Row): string {
  return columns(
    [row.task, row.level, row.heldOut ? 'held out' : 'tuned', row.passed ? 'pass' : 'FAIL'],
    [row.turns, row.input, row.cached, row.output, row.seconds],
    row.ended,
  )
}

export function summaryOf(rows: Row[]): string {
  const score = (some: Row[]): string => `${some.filter((row) => row.passed).length} of ${some.length}`
  const [tuned, heldOut] = [false, true].map((held) => score(rows.filter((row) => row.heldOut === held)))
  return `Passed ${score(rows)}: ${tuned} tuned, ${heldOut} held out.`
}
