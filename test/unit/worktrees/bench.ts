import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import type { NewSession } from '../../../main/fleet/new-session.ts'
import type { Session } from '../../../main/fleet/session.ts'
import { worktreeCommands } from '../../../main/fleet/worktree-commands.ts'
import { findRepository } from '../../../main/workspace/worktrees/repository.ts'
import { settled } from '../../support/follow.ts'
import { gitIn, makeRepository } from '../../support/repository.ts'
import { scriptedFleet } from '../../support/scripted-fleet.ts'

export const DONE = { text: 'Done.' }

/** A fleet whose project is a repository. Unless a test scripts it, the model only says that it is done. */
export function worktreeBench(files: Record<string, string>, { commit = true } = {}) {
  const bench = scriptedFleet([], files)
  const { project } = bench
  makeRepository(project, { commit })
  bench.engine.reply = () => DONE
  const commands = () => worktreeCommands(bench.fleet)

  async function begin(text = 'Work', options: Partial<NewSession> = {}): Promise<Session> {
    const worktree = await findRepository(options.project ?? project)
    return bench.fleet.start({ project, mode: 'unrestricted', text, worktree, ...options }).session
  }

  return Object.assign(bench, {
    begin,
    /** A session whose first task is over. A test that writes in its folder stands in for the agent. */
    async ready(...args: Parameters<typeof begin>) {
      const session = await begin(...args)
      expect(await settled(bench.fleet, session)).toEqual({ outcome: 'completed' })
      const { folder = '', branch = '' } = session.log.state.worktree ?? {}
      return { session, id: session.id, folder, branch }
    },
    setUp: (command: string) => bench.store.projects.update(project, { worktree_set_up: command }),
    status: (session: string) => commands()['worktree.status']({ type: 'worktree.status', session }),
    apply: (session: string) => commands()['worktree.apply']({ type: 'worktree.apply', session }),
    merge: (session: string, send = false) =>
      commands()['worktree.merge']({ type: 'worktree.merge', session, send }),
    commit: (session: string, message: string) =>
      commands()['worktree.commit']({ type: 'worktree.commit', session, message }),
    discard: (session: string, force = false) =>
      commands()['worktree.discard']({ type: 'worktree.discard', session, force }),
    tidy: (session: string) => commands()['worktree.remove']({ type: 'worktree.remove', session }),
    entries: () =>
      Promise.all(
        bench.fleet.worktrees
          .ids()
          .map((session) => commands()['worktree.entry']({ type: 'worktree.entry', session })),
      ),
    branches: () => gitIn(project, 'for-each-ref', '--format=%(refname:short)').split('\n'),
    /** All of the user's that is not a working file. */
    usersGit: () => ({
      index: readFileSync(join(project, '.git', 'index'), 'hex'),
      history: gitIn(project, 'reflog', 'HEAD') + gitIn(project, 'rev-parse', 'HEAD'),
      stash: gitIn(project, 'stash', 'list'),
    }),
  })
}
