import type { Stop } from '../../shared/events.ts'

/** Thrown, or given as an abort's reason, when a limit or a guard ends the task. */
export class TaskStop extends Error {
  readonly stop: Stop

  constructor(stoppedBy: Stop['stoppedBy'], reason: string, hook?: string) {
    super(reason)
    this.name = 'TaskStop'
    this.stop = { stoppedBy, reason, ...(hook !== undefined && { hook }) }
  }
}

export function stopOf(thrown: unknown): Stop | null {
  return thrown instanceof TaskStop ? thrown.stop : null
}
