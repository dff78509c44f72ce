import { randomUUID } from 'node:crypto'
import type { Attachment } from '../../shared/attachments.ts'
import { FlotillaError } from '../../shared/errors.ts'
import type { Fleet } from '../fleet/fleet.ts'
import { moveProject } from '../fleet/move-project.ts'
import { isLost } from '../fleet/project.ts'
import type { Session } from '../fleet/session.ts'
import { readIncoming, takeIn } from '../images/intake.ts'
import type { TaskRequest } from './protocol.ts'

export type StagedTask = TaskRequest & { attachments?: Attachment[] }

/** What comes before a task's prompt. Its images are stored first, so that a bad one leaves no session behind. */
export async function stageTask(fleet: Fleet, task: TaskRequest): Promise<StagedTask> {
  if (task.session !== undefined) await followProject(fleet, fleet.get(task.session), task.project)
  if (!task.images?.length) return task
  const holder = task.session === undefined ? `run:${randomUUID()}` : fleet.get(task.session).id
  const attachments: Attachment[] = []
  for (const path of task.images)
    attachments.push(await takeIn(fleet.images, holder, await readIncoming(path, 'flag')))
  return { ...task, attachments }
}

/** `--cwd` names the new place of a project that is gone. */
async function followProject(fleet: Fleet, session: Session, cwd: string | undefined): Promise<void> {
  const { project } = session.log.state
  if (project === null || !isLost(project)) return
  if (cwd === undefined || cwd === project)
    throw new FlotillaError(
      'folder',
      `The project folder ${project} is not there. If it has moved, name its new place with --cwd.`,
    )
  await moveProject(fleet, session, cwd)
}
