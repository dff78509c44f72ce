/** Gets a session its worktree, from the plan to the passed set-up command. */
import { existsSync } from 'node:fs'
import { isAbsolute, resolve, sep } from 'node:path'
import { FlotillaError } from '../../shared/errors.ts'
import type { LoggedEvent } from '../../shared/events.ts'
import type { Repository, Worktree, WorktreeEvent } from '../../shared/worktree.ts'
import { unlessAborted } from '../base/waiting.ts'
import { isSecret } from '../workspace/secrets.ts'
import {
  aroundSetUp,
  makeWorktree,
  mend,
  startFromProject,
  startFromWorktree,
  takePending,
} from '../workspace/worktrees/make.ts'
import { discard, retire } from '../workspace/worktrees/remove.ts'
import { findRepository } from '../workspace/worktrees/repository.ts'
import type { WorktreeRecord } from '../workspace/worktrees/site.ts'
import { isPresent, tipOf } from '../workspace/worktrees/work.ts'
import type { Session } from './session.ts'
import { runSetUp } from './worktree-set-up.ts'
import { branchName, REMADE_NOTE } from './worktree-text.ts'

/** The session whose worktree this one works in, if it works in one. */
export function ownerOf(session: Session): Session | null {
  if (session.log.state.project === null) return null
  return session.parent ? ownerOf(session.parent) : session.log.state.worktree ? session : null
}

export function planWorktree({ id, host }: Session, repository: Repository, title: string): WorktreeEvent {
  const root = host.worktrees.site(id).root(repository)
  const folder = resolve(root, repository.prefix)
  const worktree = { repository, root, folder, branch: branchName(title, id), phase: 'planned' } as const
  return { type: 'worktree-changed', worktree }
}

/** Also drops the last news, unless the change has its own. */
export function changeWorktree({ log }: Session, change: Partial<Worktree>): void {
  const { worktree } = log.state
  if (worktree)
    log.record({ type: 'worktree-changed', worktree: { ...worktree, news: undefined, ...change } })
}

/** Gives a fork, which has its plan, a copy of the work as it is now. Should that fail, its first task starts from the project. */
export function forkWorktree(fork: Session, source: Session): void {
  const { worktrees } = fork.host
  const from = worktrees.site(source.id)
  const site = worktrees.site(fork.id)
  const branch = fork.log.state.worktree?.branch ?? ''
  worktrees
    .inOrder(fork.id, async () => {
      const of = await from.read()
      if (of === null || !isPresent(from, of)) return
      const record = await worktrees.inOrder(of.repository.gitDir, async () =>
        makeWorktree(site, await startFromWorktree(from, of, branch), { tip: await tipOf(of) }),
      )
      changeWorktree(fork, { phase: 'made', branch: record.branch })
      if (setUpCommand(fork) === '') await declareReady(fork)
    })
    .catch(() => undefined)
}

/** Before a task: makes the worktree if it is not there, and runs its set-up command. Returns what the model must be told. */
export function prepareWorktree(
  session: Session,
  owner: Session,
  signal: AbortSignal,
): Promise<string | null> {
  const { worktrees } = session.host
  const site = worktrees.site(owner.id)
  const work = worktrees.inOrder(owner.id, async () => {
    signal.throwIfAborted()
    const { phase, news } = stateOf(owner)
    let record = await site.read()
    if (record === null || !isPresent(site, record)) {
      session.setProgress({ phase: 'worktree' })
      record = await remake(owner, record, signal)
      changeWorktree(owner, { phase: 'made', branch: record.branch })
    } else if (phase === 'planned') changeWorktree(owner, { phase: 'made', branch: record.branch })
    else if (news) changeWorktree(owner, {})
    await mend(site, record)
    if (stateOf(owner).phase === 'ready') return null
    await setUp(session, owner, record, signal)
    return record.pending === null && session.log.events().some(isToolResult) ? REMADE_NOTE : null
  })
  // A stop waits for the set-up command to end, but not for other sessions' turns at the repository.
  return unlessAborted(work, signal).catch(async (error: unknown) => {
    if (session.progress?.phase === 'set-up') await work.catch(() => undefined)
    throw error
  })
}

/** The set-up command has passed, or the user goes without it. */
export async function declareReady(owner: Session): Promise<void> {
  const site = owner.host.worktrees.site(owner.id)
  const record = await site.read()
  if (record) await takePending(site, record)
  changeWorktree(owner, { phase: 'ready' })
}

/** What a file tool creates is up for review, so it must be applied and kept too. A secret stays out of git. */
export function noteCreated(session: Session, event: LoggedEvent): void {
  if (event.type !== 'message' || event.message.role !== 'tool') return
  const { diff } = event.message
  const owner = ownerOf(session)
  if (owner === null || !diff?.created || isAbsolute(diff.path)) return
  const { root, repository } = stateOf(owner)
  const path = repository.prefix + diff.path.replaceAll(sep, '/')
  if (isSecret(root, resolve(root, path)) || /(^|\/)\.git(\/|$)/i.test(path)) return
  const { worktrees } = session.host
  worktrees.inOrder(owner.id, () => worktrees.site(owner.id).addWritten(path)).catch(() => undefined)
}

function isToolResult(event: LoggedEvent): boolean {
  return event.type === 'message' && event.message.role === 'tool'
}

function stateOf({ log }: Session): Worktree {
  if (log.state.worktree === null) throw new FlotillaError('input', 'This session has no worktree.')
  return log.state.worktree
}

function setUpCommand({ host, log }: Session): string {
  return host.store.projects.read(log.state.project ?? '').worktree_set_up.trim()
}

async function remake(
  owner: Session,
  old: WorktreeRecord | null,
  signal: AbortSignal,
): Promise<WorktreeRecord> {
  const { worktrees } = owner.host
  const site = worktrees.site(owner.id)
  const { repository, root, phase } = stateOf(owner)
  if (old === null && (phase === 'made' || phase === 'ready') && existsSync(root))
    throw new FlotillaError(
      'input',
      `Flotilla's record of this worktree is lost. Copy what you need from ${root}, then discard it.`,
    )
  const now = await findRepository(owner.log.state.project ?? '')
  if (now.top !== repository.top || now.gitDir !== repository.gitDir)
    throw new FlotillaError('input', `The project is no longer in the repository at ${repository.top}.`)
  return worktrees.inOrder(repository.gitDir, async () => {
    signal.throwIfAborted()
    await (old ? retire(site, old) : discard(site, null))
    const branch = branchName(owner.log.state.title, owner.id)
    return makeWorktree(site, await startFromProject(site, { repository, branch }), { signal })
  })
}

async function setUp(
  session: Session,
  owner: Session,
  record: WorktreeRecord,
  signal: AbortSignal,
): Promise<void> {
  const command = setUpCommand(owner)
  if (command !== '') {
    signal.throwIfAborted()
    const output = (tail: string): void => session.setProgress({ phase: 'set-up', command, output: tail })
    output('')
    const where = { folder: stateOf(owner).folder, project: owner.log.state.project ?? '' }
    const site = owner.host.worktrees.site(owner.id)
    const failure = await aroundSetUp(site, record, () => runSetUp({ command, ...where, signal, output }))
    if (failure) {
      changeWorktree(owner, { news: { type: 'set-up-failed', command, ...failure } })
      throw new FlotillaError('input', `The worktree's set-up command ${failure.cause}.`)
    }
  }
  await declareReady(owner)
  if (!signal.aborted) session.setProgress(null)
}
