/** What the window and the command line can do with worktrees. */
import { existsSync } from 'node:fs'
import { FlotillaError, messageOf } from '../../shared/errors.ts'
import type {
  WorktreeCommand,
  WorktreeEntry,
  WorktreeResults,
  WorktreeStatus,
} from '../../shared/worktree.ts'
import { GitMissing } from '../workspace/git.ts'
import { sizeOf } from '../workspace/worktrees/disk.ts'
import { applyWork, commitWork, mergeProject } from '../workspace/worktrees/finish.ts'
import { discard, retire } from '../workspace/worktrees/remove.ts'
import { findRepository, NoRepository } from '../workspace/worktrees/repository.ts'
import type { Site, WorktreeRecord } from '../workspace/worktrees/site.ts'
import { holdingsOf, isPresent } from '../workspace/worktrees/work.ts'
import type { Fleet } from './fleet.ts'
import type { Session } from './session.ts'
import { changeWorktree, declareReady, ownerOf } from './session-worktree.ts'
import { conflictPrompt } from './worktree-text.ts'

export type WorktreeHandlers = {
  [Command in WorktreeCommand as Command['type']]: (
    command: Command,
  ) => Promise<WorktreeResults[Command['type']]>
}

const NOTHING: WorktreeStatus = {
  present: false,
  files: [],
  unmerged: false,
  committed: false,
  atRisk: false,
  unresolved: [],
  startedDirty: false,
}

export function worktreeCommands(fleet: Fleet): WorktreeHandlers {
  const { worktrees } = fleet

  function owner(id: string): Session {
    const found = ownerOf(fleet.get(id))
    if (found === null) throw new FlotillaError('input', `Session ${id} has no worktree.`)
    return found
  }

  /** Null for a worktree that has outlived its session. */
  function ownerIfAny(id: string): Session | null {
    return fleet.find(id) === undefined && worktrees.ids().includes(id) ? null : owner(id)
  }

  /** Runs the work while nothing else touches the worktree or its repository. A task that starts meanwhile waits. */
  function finish<Value>(
    session: Session,
    work: (site: Site, record: WorktreeRecord) => Promise<Value>,
  ): Promise<Value> {
    refuseWorking(session)
    const site = worktrees.site(session.id)
    return worktrees.inOrder(session.id, async () => {
      const record = await site.read()
      if (record === null || !isPresent(site, record))
        throw new FlotillaError('input', "The session's worktree is gone. Its next prompt makes a new one.")
      return worktrees.inOrder(record.repository.gitDir, () => work(site, record))
    })
  }

  /** The same for a worktree that may have no session. `work` says whether the branch is kept. */
  function takeAway(
    id: string,
    work: (site: Site, record: WorktreeRecord | null) => Promise<boolean>,
  ): Promise<string | null> {
    const session = ownerIfAny(id)
    if (session) refuseWorking(session)
    const site = worktrees.site(session?.id ?? id)
    return worktrees.inOrder(site.id, async () => {
      const record = await site.read()
      await Promise.all(session?.tree.map((member) => member.stopJobs()) ?? [])
      const remove = (): Promise<boolean> => work(site, record)
      // The last scan for a job, or a rewind, must not find the folder half gone.
      const branchKept = await worktrees.inOrder(
        record?.repository.gitDir ?? '',
        () => session?.host.histories.of(session).inOrder(remove) ?? remove(),
      )
      if (session) changeWorktree(session, { phase: 'removed', news: { type: 'removed', branchKept } })
      return branchKept ? (record?.branch ?? null) : null
    })
  }

  return {
    async 'worktree.probe'({ project }) {
      try {
        await findRepository(project)
        return { inRepository: true, refusal: null }
      } catch (error) {
        const none = error instanceof NoRepository || error instanceof GitMissing || !existsSync(project)
        return { inRepository: !none, refusal: messageOf(error) }
      }
    },
    'worktree.status': async ({ session: id }) => statusOf(worktrees.site(ownerIfAny(id)?.id ?? id)),
    async 'worktree.apply'({ session: id }) {
      const session = owner(id)
      return finish(session, async (site, record) => {
        const news = await session.host.histories
          .of(session)
          .apart(session.log.state.project ?? '', () => applyWork(site, record))
        changeWorktree(session, { news })
        return news
      })
    },
    async 'worktree.merge'({ session: id, send }) {
      const session = owner(id)
      const prompt = await finish(session, async (site, record) => {
        const conflicts = await session.host.histories
          .of(session)
          .apart(session.folder ?? '', () => mergeProject(site, record))
        changeWorktree(session, {})
        return conflicts.length > 0 ? conflictPrompt(conflicts, record.repository.prefix) : null
      })
      if (prompt && send) session.tasks.sendAgain(prompt, { follows: true })
      return prompt
    },
    async 'worktree.commit'({ session: id, message }) {
      const session = owner(id)
      return finish(session, async (site, record) => {
        const commit = await commitWork(site, record, message)
        changeWorktree(session, { news: { type: 'committed', commit } })
        return { commit, branch: record.branch }
      })
    },
    async 'worktree.discard'({ session: id, force }) {
      const session = ownerIfAny(id)
      const kept = await takeAway(id, async (site, record) => {
        if (!force && (await statusOf(site)).atRisk)
          throw new FlotillaError('input', 'The worktree holds work that is neither applied nor committed.')
        return discard(site, record)
      })
      if (session && force) {
        changeWorktree(session, { discardedAt: session.host.now(), news: session.log.state.worktree?.news })
        await Promise.all(session.tree.map(({ changes }) => changes.count()))
      }
      return kept
    },
    async 'worktree.remove'({ session: id }) {
      return takeAway(id, async (site, record) => {
        await statusOf(site)
        return record ? retire(site, record) : discard(site, null)
      })
    },
    async 'worktree.skip-set-up'({ session: id }) {
      const session = owner(id)
      await finish(session, () => declareReady(session))
      return null
    },
    'worktree.list': async () => worktrees.ids(),
    async 'worktree.entry'({ session: id }) {
      if (!worktrees.ids().includes(id)) return null
      return entryOf(worktrees.site(id), fleet.find(id))
    },
  }
}

export function runWorktreeCommand(fleet: Fleet, command: WorktreeCommand): Promise<unknown> {
  const handler = worktreeCommands(fleet)[command.type] as (command: WorktreeCommand) => Promise<unknown>
  return handler(command)
}

function refuseWorking({ tree }: Session): void {
  if (tree.some(({ tasks }) => tasks.running !== null))
    throw new FlotillaError('input', 'The session is still working. Wait for its task, or stop it.')
}

/** It throws where it cannot tell whether the folder holds work. */
async function statusOf(site: Site): Promise<WorktreeStatus> {
  const record = await site.read()
  if (record === null) {
    if (!existsSync(site.home)) return NOTHING
    throw new FlotillaError('input', `Flotilla has no record of the worktree in ${site.home}.`)
  }
  const { tip: _tip, work: _work, landed: _landed, ...status } = await holdingsOf(site, record)
  return status
}

async function entryOf(site: Site, session: Session | undefined): Promise<WorktreeEntry> {
  const record = await site.read()
  const found = await statusOf(site).then(
    (status) => ({ status, problem: null }),
    (error: unknown) => ({ status: null, problem: messageOf(error) }),
  )
  return {
    id: site.id,
    title: session?.log.state.title ?? null,
    project: session?.log.state.project ?? record?.repository.top ?? null,
    branch: record?.branch ?? null,
    folder: record ? site.root(record.repository) : site.home,
    busy: session?.tree.some(({ row }) => row.busy) ?? false,
    bytes: await sizeOf(site.home),
    ...found,
  }
}
