/** Rewinds a session, reverts a file, and undoes either. */

import { randomUUID } from 'node:crypto'
import { existsSync } from 'node:fs'
import { FlotillaError } from '../../shared/errors.ts'
import type { SessionEvent } from '../../shared/events.ts'
import {
  isRisky,
  type PathChange,
  type UndoChoice,
  type Undone,
  type UndoPreview,
  type UndoTarget,
} from '../../shared/review.ts'
import { namesOf } from '../../shared/worktree.ts'
import { removePending, restorePending } from '../images/pending.ts'
import type { FileEvent } from '../store/file-events.ts'
import { causeOf } from '../workspace/file-errors.ts'
import { netChange } from '../workspace/history/net-change.ts'
import { planRestoration, type Restoration, restore } from '../workspace/history/restore.ts'
import { isSame, keep } from '../workspace/history/versions.ts'
import type { Watch } from '../workspace/history/watch.ts'
import { realPath } from '../workspace/paths.ts'
import { rewindTo } from './branching.ts'
import { byPath, gapsIn } from './changes.ts'
import { checkProject, worktreeOf } from './project.ts'
import type { Session } from './session.ts'
import { scopeOf, type UndoScope } from './undo-scope.ts'

const WORKTREE_GONE = "The session's worktree is gone, so no file can be put back."

const isNeeded = ({ verdict, current, target }: Restoration): boolean =>
  verdict === 'blocked' || !isSame(current, target)

export async function previewUndo(session: Session, target: UndoTarget): Promise<UndoPreview> {
  for (const { recorder } of session.changes.authors) await recorder.catchUp()
  const { events, prompt, prompts } = scopeOf(session, target)
  const files = (await plan(session, events)).filter(isNeeded)
  return {
    files: files.map(({ current: _current, target: _target, ...file }) => file),
    gaps: lacksWorktree(session) ? [WORKTREE_GONE] : gapsIn(events),
    prompt: prompt && { messageId: prompt.id, text: prompt.text },
    prompts,
  }
}

export async function applyUndo(session: Session, target: UndoTarget, choice: UndoChoice): Promise<Undone> {
  const { prompt } = scopeOf(session, target)
  const undoId = target.kind === 'undo' ? target.undoId : randomUUID()
  const withFiles = target.kind !== 'prompt' || choice.scope !== 'conversation'
  if (lacksWorktree(session) && (target.kind === 'file' || choice.scope === 'files'))
    throw new FlotillaError('input', WORKTREE_GONE)
  if (target.kind === 'prompt') await stopWork(session, withFiles ? prompt?.id : undefined)
  const history = session.host.histories.of(session)
  const work = history.inOrder(async () => {
    checkIdle(session)
    const scope = scopeOf(
      session,
      target.kind === 'prompt' ? { ...target, messageId: prompt?.id ?? null } : target,
    )
    const chosen = choose(await plan(session, withFiles ? scope.events : []), target, choice)
    if (chosen.length === 0) {
      session.log.record(...eventsOf(session, undoId, target, choice, scope, []))
      return
    }
    checkProject(session.folder ?? '')
    const watch = await history.watchOf(session.folder ?? '')
    const changes: PathChange[] = []
    for (const { path, current, target: wanted } of chosen) {
      const [before, after] = [await keep(history.objects, current), await keep(history.objects, wanted)]
      await watch.settle(path, before)
      changes.push({ path, before, after })
    }
    await watch.secure(changes)
    // It is logged first, so that what it overwrites can be had back whenever the app dies.
    session.log.record(...eventsOf(session, undoId, target, choice, scope, changes))
    try {
      const files = changes.map(({ path, after }): [string, PathChange['after']] => [path, after])
      const unmark = await history.mark({ session: session.id, cause: null, files }).catch(() => null)
      await write(session, watch, chosen, changes).finally(() => unmark?.())
    } finally {
      for (const { changes } of session.changes.authors) await changes.count()
    }
  })
  session.host.histories.later(work)
  await work
  const stays = target.kind === 'prompt' && choice.scope === 'files'
  // A prompt's attachments follow its words into the composer, and out of it again.
  const { images } = session.host
  const attachments = stays ? [] : (prompt?.attachments ?? [])
  if (target.kind === 'prompt') restorePending(images, session.id, attachments)
  else removePending(images, session.id, ({ hash }) => attachments.some((sent) => sent.hash === hash))
  return { undoId, prompt: stays ? null : (prompt?.text ?? null) }
}

/** Stops the tasks, and the jobs begun since a prompt, which would go on changing files. */
async function stopWork(session: Session, promptId?: string): Promise<void> {
  await session.tasks.halt({ keepQueue: true })
  if (session.tree.every(({ jobs }) => jobs.length === 0)) return
  const since = session.log
    .events()
    .find((event) => event.type === 'message' && event.message.id === promptId)
  for (const member of session.tree)
    for (const { id, startedAt } of member.jobs)
      if (since && startedAt >= since.at) await member.toolbox.stopJob(id)
}

function checkIdle(session: Session): void {
  if (session.deleted) throw new FlotillaError('input', 'The session has been deleted.')
  if (session.tree.some(({ tasks }) => tasks.running !== null))
    throw new FlotillaError('input', 'A task is running. Stop it first, or wait for its end.')
}

function lacksWorktree({ lineage }: Session): boolean {
  const worktree = worktreeOf(lineage)
  return worktree !== null && !existsSync(worktree.root)
}

async function plan(session: Session, events: FileEvent[]): Promise<Restoration[]> {
  if (lacksWorktree(session)) return []
  const { objects } = session.changes
  const root = await realPath(session.folder ?? '')
  const plans: Restoration[] = []
  for (const changes of byPath(events).values()) {
    const net = await netChange(objects, changes)
    if (net) plans.push(await planRestoration(objects, root, net))
  }
  return plans
}

function choose(plans: Restoration[], target: UndoTarget, { skip, force }: UndoChoice): Restoration[] {
  const [skipped, forced] = [new Set(skip), new Set(force)]
  const wanted = plans.filter(({ path }) => !skipped.has(path))
  const blocked = wanted.find(({ verdict }) => verdict === 'blocked')
  if (blocked) throw new FlotillaError('input', `${blocked.path} cannot be put back: ${blocked.reason}.`)
  const risky = wanted.filter((file) => isRisky(file) && !forced.has(file.path))
  if (risky.length > 0) {
    const paths = namesOf(risky.map(({ path }) => path))
    throw new FlotillaError(
      'input',
      `Somebody else's work in ${paths} could be lost, so nothing was put back.`,
    )
  }
  if (target.kind === 'file' && wanted.length === 0)
    throw new FlotillaError('input', `This session has no changes to ${target.path}.`)
  return wanted
}

function eventsOf(
  session: Session,
  undoId: string,
  target: UndoTarget,
  choice: UndoChoice,
  { prompt, place, since = 0 }: UndoScope,
  changes: PathChange[],
): SessionEvent[] {
  checkIdle(session)
  const restored = (by: 'revert' | 'rewind' | 'undo', tell: boolean): SessionEvent[] =>
    changes.length > 0 ? [{ type: 'files-restored', undoId, by, changes, tell, since }] : []
  if (target.kind === 'undo') {
    // What the model has not heard of needs no taking back.
    const unheard = session.log.state.untold.some((entry) => entry.undoId === undoId)
    return [{ type: 'rewind-undone', undoId, conversation: place }, ...restored('undo', !place && !unheard)]
  }
  if (target.kind === 'file') return restored('revert', true)
  if (choice.scope !== 'files' && prompt)
    return [{ ...rewindTo(session, prompt.id), undoId }, ...restored('rewind', false)]
  if (changes.length === 0) throw new FlotillaError('input', 'No file has changed since that prompt.')
  return restored('rewind', true)
}

/** A file that cannot be written stays as it is, and goes back into the log as changed. */
async function write(
  session: Session,
  watch: Watch,
  chosen: Restoration[],
  changes: PathChange[],
): Promise<void> {
  const made = new Set(session.changes.events().flatMap((event) => ('folders' in event ? event.folders : [])))
  const failed = new Map<string, string>()
  // Deletions go first, since a file may have to take the place of a folder, or the reverse.
  for (const each of chosen.toSorted((a, b) => Number(a.target !== null) - Number(b.target !== null))) {
    await restore(session.changes.objects, watch.root, each, made).catch((error: unknown) =>
      failed.set(each.path, causeOf(error)),
    )
  }
  for (const { path, after } of changes) if (!failed.has(path)) await watch.baseline.note(path, after)
  if (failed.size === 0) return
  const undone = changes
    .filter(({ path }) => failed.has(path))
    .map(({ path, before, after }) => ({ path, before: after, after: before }))
  session.log.recordAnyway({ type: 'files-changed', changes: undone, folders: [], cause: null })
  const causes = namesOf([...failed].map(([path, cause]) => `${path} (${cause})`))
  throw new FlotillaError('store', `All was put back but ${causes}.`)
}
