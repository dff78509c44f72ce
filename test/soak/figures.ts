import { KINDS, type Kind } from './plan.ts'
import { callsOf, eventsOf, type Stored } from './stored.ts'
import type { Witness } from './witness.ts'

export type Counts = Record<string, number>

export interface Figures {
  kills: Partial<Record<Kind, number>>
  /** How many kills cut each thing short. */
  struck: Counts
  /** What had been acknowledged by the end, and was looked for after every later kill. */
  checked: Counts
  faults: string[]
}

export function add(counts: Counts, name: string, count = 1): void {
  counts[name] = (counts[name] ?? 0) + count
}

/** What the log says has been cut short so far. A kill struck whatever has grown. */
export function casualties(stored: Stored): Counts {
  const tasks = eventsOf(stored, 'task-ended').filter(({ outcome }) => outcome === 'failed')
  const calls = callsOf(stored).filter(({ results }) => results[0]?.status === 'interrupted')
  const count = (...names: string[]): number => calls.filter(({ name }) => names.includes(name)).length
  const open = eventsOf(stored, 'ask-opened').length - eventsOf(stored, 'ask-closed').length
  return {
    'a running task': tasks.length,
    'a write or an edit': count('write', 'edit'),
    'a command': count('shell'),
    'an open ask': open - stored.sessions.filter(({ state }) => state.ask).length,
  }
}

export function countChecked(stored: Stored, witness: Witness): Counts {
  return {
    sessions: stored.sessions.length,
    children: stored.sessions.filter(({ state }) => state.parent).length,
    'accepted prompts': witness.prompts.size,
    'messages that the window was sent': witness.shown.size,
    'replies that the endpoint was sent': witness.replies.size,
    'tool calls': callsOf(stored).length,
    'answered asks': witness.answers.size,
    images: witness.images.size,
    marks: witness.marks.size,
  }
}

export function tabulate({ kills, struck, checked, faults }: Figures): string {
  const table = (heading: string, rows: [string, number][]): string[] => [
    '',
    heading,
    ...rows.map(([name, count]) => `${String(count).padStart(7)}  ${name}`),
  ]
  return [
    ...table(
      'Kills',
      Object.entries(KINDS).map(([kind, name]) => [name, kills[kind as Kind] ?? 0]),
    ),
    ...table('Of those, so many struck', Object.entries(struck)),
    ...table('Checked', Object.entries(checked)),
    '',
    `Faults: ${faults.length}`,
    ...faults.map((fault) => `  ${fault}`),
  ].join('\n')
}
