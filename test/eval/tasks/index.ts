import type { Definition, Level, Task } from '../task.ts'
import { EASY } from './easy.ts'
import { HARD } from './hard.ts'
import { MEDIUM } from './medium.ts'

/** Every third task of a level, by name, is held out from tuning. */
function ofLevel(level: Level, definitions: Definition[]): Task[] {
  return definitions
    .toSorted((a, b) => (a.name < b.name ? -1 : 1))
    .map((definition, index) => ({ ...definition, level, heldOut: index % 3 === 2 }))
}

export const TASKS: Task[] = [
  ...ofLevel('easy', EASY),
  ...ofLevel('medium', MEDIUM),
  ...ofLevel('hard', HARD),
]
