/** Points sessions at the new place of their project. */
import { basename, resolve } from 'node:path'
import { FlotillaError } from '../../shared/errors.ts'
import type { SessionEvent } from '../../shared/events.ts'
import type { Worktree } from '../../shared/worktree.ts'
import { carryMemories } from '../extensions/memory.ts'
import { mend } from '../workspace/worktrees/make.ts'
import { resolveName } from '../workspace/worktrees/objects.ts'
import { findRepository, inProject } from '../workspace/worktrees/repository.ts'
import { isPresent } from '../workspace/worktrees/work.ts'
import type { Fleet } from './fleet.ts'
import { checkProject, isLost } from './project.ts'
import type { Session } from './session.ts'

/**
 * Moves a session's whole tree. If the old folder is gone, the project's settings and memory follow,
 * and those of its other sessions that can. Returns how many trees have moved.
 */
export async function moveProject(fleet: Fleet, session: Session, folder: string): Promise<number> {
  if (session.parent) return moveProject(fleet, session.parent, folder)
  const from = session.log.state.project
  if (from === null) throw new FlotillaError('input', 'A chat has no project folder.')
  checkProject(folder)
  const to = resolve(folder)
  if (to === from) return 0
  await moveTree(session, to)
  if (!isLost(from)) return 1

  const { store, dataDir } = fleet.host
  const known = store.projects.paths()
  // An approval was given for the old folder, and the user may have chosen one that is not the same.
  if (known.includes(from) && !known.includes(to))
    store.projects.update(to, { ...store.projects.read(from), approvals: [] })
  await carryMemories(dataDir, from, to)
  let moved = 1
  for (const other of fleet.sessions()) {
    if (other.parent !== null || other.log.state.project !== from) continue
    // One that cannot move shows that its folder is missing, and says why when it is asked to.
    moved += await moveTree(other, to).then(
      () => 1,
      () => 0,
    )
  }
  return moved
}

async function moveTree(root: Session, project: string): Promise<void> {
  const { worktrees, histories } = root.host
  checkIdle(root)
  await Promise.all(root.tree.map((member) => member.stopJobs()))
  await worktrees.inOrder(root.id, () =>
    histories.move(root, project, async () => {
      const worktree = await rejoin(root, project)
      checkIdle(root)
      // The root goes last, so that a move that a crash cuts short can be made again.
      for (const { log } of root.tree.toReversed()) {
        const own: SessionEvent[] =
          worktree && log === root.log ? [{ type: 'worktree-changed', worktree }] : []
        if (log.state.project !== null) log.record({ type: 'project-moved', project }, ...own)
      }
    }),
  )
}

function checkIdle(root: Session): void {
  if (root.deleted) throw new FlotillaError('input', 'The session has been deleted.')
  if (root.tree.some(({ row }) => row.busy))
    throw new FlotillaError(
      'input',
      'The session is still working. Stop its task and its jobs, then try again.',
    )
}

/** Joins the session's worktree, if it has one, to the repository in its new place. Its files stay where they are. */
async function rejoin({ id, log, host }: Session, project: string): Promise<Worktree | null> {
  const { worktree } = log.state
  if (worktree === null) return null
  const site = host.worktrees.site(id)
  const repository = { ...(await findRepository(project)), rootName: basename(worktree.root) }
  const record = await site.read()
  if (record !== null) {
    const moved = { ...record, repository }
    // Every worktree leaves this ref, which a clone does not have.
    const same = (await resolveName(inProject(repository), `refs/${site.label}/trees`)) !== null
    if (isPresent(site, record) && (!same || repository.prefix !== record.repository.prefix))
      throw new FlotillaError(
        'input',
        `The session's worktree was not made from ${project}. Choose the folder that it was made from, or copy what you need from ${worktree.folder} and discard the worktree.`,
      )
    await (same ? site.save(moved) : site.forget())
    if (isPresent(site, record)) await mend(site, moved)
  }
  return { ...worktree, repository, folder: resolve(worktree.root, repository.prefix) }
}
