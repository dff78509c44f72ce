import type { Outcome, Stop } from '../../shared/events.ts'

export type NextStep =
  | 'resume'
  | 'continue'
  | 'choose-model'
  | 'retry'
  | 'fresh-start'
  | 'settings'
  | 'extend'
  | 'lift'
  | 'raise'
  | 'limits'

/** The limits as they are now, which the user may have changed since the task ended. */
export interface LimitsNow {
  deadlinePassed: boolean
  /** The next call fits under every ceiling. */
  hasRoom: boolean
}

/** What the user can do about the way a task ended, the likeliest help first. */
export function nextSteps(outcome: Outcome, now: LimitsNow): NextStep[] {
  if (outcome.outcome === 'completed' || outcome.outcome === 'stopped')
    return stepsAfter(outcome.stoppedBy, now)
  if (outcome.outcome === 'cancelled') return ['resume', 'retry']
  switch (outcome.error.kind) {
    case 'model':
      return ['choose-model', 'resume', 'retry']
    case 'endpoint':
      return ['resume', 'retry', 'choose-model']
    case 'context':
      // Resume works once Settings has made the window larger.
      return ['fresh-start', 'settings', 'resume', 'retry']
    case 'engine':
      return ['resume', 'retry', 'settings']
    default:
      return ['resume', 'retry']
  }
}

/** With no stop, the task ended because its check kept failing. */
function stepsAfter(stop: Stop['stoppedBy'] | undefined, { deadlinePassed, hasRoom }: LimitsNow): NextStep[] {
  switch (stop) {
    case undefined:
      return ['continue', 'limits']
    case 'deadline':
      return deadlinePassed ? ['extend', 'lift'] : ['continue', 'retry']
    case 'spend':
      return hasRoom ? ['continue', 'raise'] : ['raise', 'limits']
    case 'loop':
      return ['continue', 'retry', 'choose-model']
    default:
      return ['continue', 'retry']
  }
}
