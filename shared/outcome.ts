/** How a task ended, as everyone judges and says it. */

import type { Outcome } from './events.ts'
import { counted } from './wording.ts'

/** Whether a task completed with nothing against it. */
export function isClean(outcome: Outcome): boolean {
  return outcome.outcome === 'completed' && outcome.check?.met !== false && outcome.stoppedBy === undefined
}

/** Whether it ended only because the app did. */
export function wasInterrupted(outcome: Outcome | null | undefined): boolean {
  return outcome?.outcome === 'failed' && outcome.error.kind === 'interrupted'
}

/** One line that says how a task ended. */
export function describeOutcome(outcome: Outcome): string {
  switch (outcome.outcome) {
    case 'completed': {
      const { check, reason } = outcome
      if (check?.met !== false) return reason ? `${reason} Its last answer stands.` : 'Completed.'
      if (check.runs === 0) return `Check not run. ${reason}`
      return `Check failing after ${counted(check.runs, 'run')}.${reason ? ` ${reason}` : ''}`
    }
    case 'stopped':
      return outcome.reason
    case 'failed':
      return outcome.error.message
    case 'cancelled':
      return 'You stopped this task.'
  }
}
