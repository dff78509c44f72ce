/** What the bar, the palette and the `/` commands do with a session's worktree. */
import { create } from 'zustand'
import type { Reply, ResultOf } from '../../shared/commands.ts'
import type { SessionRow } from '../../shared/rail.ts'
import type { WorktreeCommand, WorktreeStatus } from '../../shared/worktree.ts'
import { focusComposer, followTranscript, openSession, showDialog, showError } from '../store/actions.ts'
import { send } from '../store/bridge.ts'
import { notify } from '../store/notices.ts'
import { useStore } from '../store/store.ts'

type SessionCommand = Extract<WorktreeCommand, { session: string }>

/** A status is null where git could not tell. */
export type WorktreeQuestion =
  | { type: 'list' }
  | { type: 'commit'; session: string }
  | { type: 'discard'; session: string; status: WorktreeStatus | null }
  | { type: 'delete'; session: string; status: WorktreeStatus | null; remove(): void }

interface WorktreeState {
  /** By session: the command that is under way. */
  pending: Record<string, SessionCommand['type'] | undefined>
  /** What the `worktree` dialog shows. */
  question: WorktreeQuestion
}

export const useWorktrees = create<WorktreeState>(() => ({
  pending: {},
  question: { type: 'list' },
}))

export function askAboutWorktree(question: WorktreeQuestion): void {
  useWorktrees.setState({ question })
  showDialog('worktree')
}

/** Null when the command failed, which a toast then says, or another is under way. */
async function work<C extends SessionCommand>(command: C): Promise<{ value: ResultOf<C['type']> } | null> {
  const { session, type } = command
  if (useWorktrees.getState().pending[session]) return null
  const mark = (doing?: typeof type): void =>
    useWorktrees.setState(({ pending }) => ({ pending: { ...pending, [session]: doing } }))
  mark(type)
  useStore.setState({ toast: null })
  const reply: Reply<ResultOf<C['type']>> = await send(command)
  mark()
  if (!reply.ok) showError(reply.error.message)
  // The button that had the focus may have gone with the work.
  if (useStore.getState().open === session && useStore.getState().dialog === null) focusComposer()
  return reply.ok ? reply : null
}

export async function applyWorktree(session: string): Promise<void> {
  const done = await work({ type: 'worktree.apply', session })
  if (done === null || useStore.getState().open === session) return
  if (done.value.type === 'conflict') openSession(session)
  else notify('Applied to the project')
}

export async function handBack(session: string): Promise<void> {
  const done = await work({ type: 'worktree.merge', session, send: true })
  if (done?.value === null) notify('The project was merged into the worktree, with no conflicts.')
  else if (done) followTranscript()
}

/** With no message, it asks for one. */
export async function commitWorktree(session: string, message?: string): Promise<void> {
  if (message?.trim()) await work({ type: 'worktree.commit', session, message })
  else askAboutWorktree({ type: 'commit', session })
}

/** It asks first where work would be lost. */
export async function discardWorktree(session: string): Promise<void> {
  const status = await statusOf(session)
  if (status?.atRisk === false) await work({ type: 'worktree.discard', session, force: false })
  else askAboutWorktree({ type: 'discard', session, status })
}

export async function forceDiscard(session: string): Promise<boolean> {
  return (await work({ type: 'worktree.discard', session, force: true })) !== null
}

export async function skipSetUp(session: string): Promise<void> {
  if (await work({ type: 'worktree.skip-set-up', session })) await retryTask(session)
}

export async function retryTask(session: string): Promise<void> {
  const reply = await send({ type: 'task.retry', session })
  if (!reply.ok) showError(reply.error.message)
  focusComposer()
}

/** Calls `remove`, which deletes the session, once the user knows of any work that is left in its worktree. */
export async function beforeDelete(row: SessionRow, remove: () => void): Promise<void> {
  if (row.worktree === undefined || row.parent !== null) return remove()
  const status = await statusOf(row.id)
  if (status?.atRisk === false) remove()
  else askAboutWorktree({ type: 'delete', session: row.id, status, remove })
}

async function statusOf(session: string): Promise<WorktreeStatus | null> {
  const reply = await send({ type: 'worktree.status', session })
  return reply.ok ? reply.value : null
}
