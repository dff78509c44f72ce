import type { ApiOrigin } from './api.ts'
import type { ChangeStat } from './review.ts'
import type { Mode } from './settings.ts'
import type { Worktree } from './worktree.ts'

/** Strongest first. */
export const MARKS = ['failed', 'needs-you', 'unseen', 'running', 'waiting', 'idle', 'asleep'] as const
export type Mark = (typeof MARKS)[number]

export interface SessionRow {
  id: string
  title: string
  /** The project's absolute path. A chat has none. */
  project: string | null
  /** The worktree that it works in: its own, or its root's. */
  worktree?: Pick<Worktree, 'folder' | 'branch' | 'phase'>
  parent: string | null
  kind: string
  /** The mode in force: a child's is never above its parent's. */
  mode: Mode
  mark: Mark
  /** The row's second line: what the session is doing, what it waits for, or why it failed. */
  detail: string | null
  /** Whether a task or a job runs, which a stronger mark can hide. */
  busy: boolean
  /** Whether a task runs, so that there is something to stop. */
  inTask: boolean
  /** Set once it has changed a file. */
  changes?: ChangeStat
  pinned: boolean
  archived: boolean
  scratch: boolean
  /** The endpoint of its running task or its own model, or null for a local one. Unset, it has the app's. */
  endpoint?: string | null
  /** Set on the read-only row of a client of the local API. */
  api?: ApiOrigin
  createdAt: number
}

/** The most urgent of the marks, as the tray shows it. */
export function strongestMark(marks: Iterable<Mark>): Mark {
  const present = new Set(marks)
  return MARKS.find((mark) => present.has(mark)) ?? 'idle'
}

/** Whether the row belongs under "Needs you". */
export function needsUser(mark: Mark): boolean {
  return mark === 'failed' || mark === 'needs-you'
}

/**
 * The sessions that need the user or finished unseen, most urgent first, then oldest first.
 * The tray lists them, the badge counts them, and the shortcut walks them.
 * A child's ask is there once, as its root's.
 */
export function attentionRows(rows: readonly SessionRow[]): SessionRow[] {
  return rows
    .filter(
      ({ mark, parent }) =>
        mark === 'failed' || mark === 'unseen' || (mark === 'needs-you' && parent === null),
    )
    .sort((a, b) => MARKS.indexOf(a.mark) - MARKS.indexOf(b.mark))
}

export const MARK_LABELS: Record<Mark, string> = {
  failed: 'Failed',
  'needs-you': 'Needs you',
  unseen: 'Finished, not yet seen',
  running: 'Running',
  waiting: 'Waiting',
  idle: 'Idle',
  asleep: 'Asleep',
}
