/** Finds the owner that runs the task: the app if it has the data folder, else this process. */

import { fromErrorData, toErrorData } from '../../shared/errors.ts'
import type { WorktreeCommand } from '../../shared/worktree.ts'
import { type Core, openCore } from '../core.ts'
import { builtWorker } from '../engine/local/fork-worker.ts'
import { runWorktreeCommand } from '../fleet/worktree-commands.ts'
import { attendTask } from '../handover/attend.ts'
import { type AppLink, reachApp } from '../handover/client.ts'
import type { Control, TaskRequest, Update } from '../handover/protocol.ts'
import { stageTask } from '../handover/stage-task.ts'

export interface OwnerLink {
  /** `hear` gets null if the owner goes away. Returns the function that controls the task. */
  run(task: TaskRequest, hear: (update: Update | null) => void): (control: Control) => void
  worktree(command: WorktreeCommand): Promise<unknown>
  close(): Promise<void>
}

export async function linkToOwner(dataDir: string): Promise<OwnerLink> {
  const app = await reachApp(dataDir)
  if (app) return throughApp(app)
  try {
    return throughCore(
      openCore({
        dataDir,
        owner: 'run',
        spawnWorker: builtWorker(),
        log: (line) => void (process.env.FLOTILLA_DEBUG && process.stderr.write(line)),
      }),
    )
  } catch (error) {
    // An app that was just starting has the folder before it listens.
    const late = await reachApp(dataDir)
    if (late) return throughApp(late)
    throw error
  }
}

function throughCore(core: Core): OwnerLink {
  return {
    run(task, update) {
      const attending = stageTask(core.fleet, task)
        .then((staged) => attendTask(core.fleet, staged, { update, alone: true }))
        .catch((error: unknown) => void update({ type: 'refused', error: toErrorData(error) }))
      return (control) => void attending.then((attendance) => attendance?.control(control))
    },
    async worktree(command) {
      await core.fleet.worktrees.settled()
      return runWorktreeCommand(core.fleet, command)
    },
    close: core.close,
  }
}

function throughApp(app: AppLink): OwnerLink {
  async function relay(hear: (update: Update | null) => void): Promise<void> {
    for (let update = await app.next(); update !== null; update = await app.next()) hear(update)
    hear(null)
  }
  return {
    run(task, hear) {
      app.send({ type: 'run', task })
      void relay(hear)
      return app.send
    },
    async worktree(command) {
      app.send({ type: 'worktree', command })
      const reply = await app.next()
      if (reply?.type === 'done') return reply.value
      if (reply?.type === 'refused') throw fromErrorData(reply.error)
      throw new Error('The Flotilla app ended before it answered.')
    },
    close: async () => app.close(),
  }
}
