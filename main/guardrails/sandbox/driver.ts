import type { Plan } from './plan.ts'
import type { Wish } from './view.ts'

/** The parts of a session's sandbox that last between its commands. */
export interface Room {
  /** For Flotilla's own files. No command sees it. */
  folder: string
  tmp: string
  /** The process whose namespaces commands join, on Linux. */
  pid: number
}

/** One system's sandbox. */
export interface Driver {
  platform: NodeJS.Platform
  /** A command that prints `ready`, and then lives until its input ends. */
  holder: string[]
  /** Where a room's temporary folder goes, and where commands see it. */
  tmpFor(folder: string): Promise<{ outside: string; inside: string }>
  wishes(room: Room): Promise<Wish[]>
  /** The words to put before a command. `file` is the driver's to write, until the command has ended. */
  wrap(plan: Pick<Plan, 'view' | 'network' | 'env'>, room: Room, cwd: string, file: string): Promise<string[]>
}

/** The subshell takes the blow of a `pkill sh`, and waiting for it reaps the orphans of a process namespace. */
export const HOLD = ['/bin/sh', '-c', 'echo ready; until (read -r _; exit 0); do :; done']
