import { isClean } from './outcome.ts'
import type { SessionState } from './session-state.ts'

/** Whether the session's last answer is a plan that waits for Approve and run. A child's plan is its parent's affair. */
export function hasPlan({ mode, parent, project, task, queue }: SessionState): boolean {
  const finished = task?.planning === true && task.outcome !== null && isClean(task.outcome)
  return finished && mode === 'plan' && parent === null && project !== null && queue.length === 0
}
