/** The rail's rows, worked out from the store by a process that does not own it. */
import type { Outcome } from '../../shared/events.ts'
import type { SessionRow } from '../../shared/rail.ts'
import { applyToSession } from '../../shared/session-fold.ts'
import { isRunning, type SessionState } from '../../shared/session-state.ts'
import { modeOf } from '../fleet/permissions.ts'
import { worktreeOf } from '../fleet/project.ts'
import { APP_DIED } from '../fleet/recovery.ts'
import { rowOf } from '../fleet/rows.ts'
import type { Marks } from '../handover/protocol.ts'

export interface Summary extends Omit<SessionRow, 'busy' | 'createdAt'> {
  /** The last task's. Null while it runs. */
  outcome: Outcome['outcome'] | null
  created_at: string
}

export interface Circumstances {
  owned: boolean
  /** What the app has said of its rail, if it is the owner. */
  marks: Marks
  /** A session that has been idle since this instant is asleep. */
  restedSince: number
}

/** `stored` is oldest first, so a parent comes before its children. */
export function summarise(
  stored: { id: string; state: SessionState }[],
  { owned, marks, restedSince }: Circumstances,
): Summary[] {
  const lineages = new Map<string, [own: SessionState, ...ancestors: SessionState[]]>()
  for (const { id, state } of stored)
    lineages.set(id, [owned ? state : recovered(state), ...(lineages.get(state.parent ?? '') ?? [])])
  const live = [...lineages].filter(([, lineage]) => !lineage.some(({ deleted }) => deleted))
  const asking = live.map(([, lineage]) => lineage).filter(([{ ask }]) => ask !== null)
  const told = new Map(marks.map((row) => [row.id, row]))
  return live.map(([id, lineage]) => {
    const [state] = lineage
    const {
      busy: _busy,
      createdAt,
      ...row
    } = rowOf(id, state, {
      mode: modeOf(lineage),
      worktree: worktreeOf(lineage),
      starting: false,
      paused: false,
      progress: null,
      call: null,
      jobs: 0,
      childAsk: asking.find((other) => other.includes(state, 1))?.[0].ask ?? null,
      rested: state.activeAt <= restedSince,
    })
    const outcome = state.task?.outcome?.outcome ?? null
    return { ...row, ...told.get(id), outcome, created_at: new Date(createdAt).toISOString() }
  })
}

/** With no owner nothing runs and no scratch session is left, and the next owner will record as much. */
function recovered(state: SessionState): SessionState {
  if (state.scratch) return { ...state, deleted: true }
  return isRunning(state)
    ? applyToSession(state, { type: 'task-ended', outcome: 'failed', error: APP_DIED, at: 0 })
    : state
}
