import { randomUUID } from 'node:crypto'
import type { Attachment } from '../../shared/attachments.ts'
import type { Fleet } from '../fleet/fleet.ts'
import { readIncoming, takeIn } from '../images/intake.ts'
import type { TaskRequest } from './protocol.ts'

export type StagedTask = TaskRequest & { attachments?: Attachment[] }

/** Stores a task's images before its prompt, so that a bad one leaves no session behind. */
export async function stageImages(fleet: Fleet, task: TaskRequest): Promise<StagedTask> {
  if (!task.images?.length) return task
  const holder = task.session === undefined ? `run:${randomUUID()}` : fleet.get(task.session).id
  const attachments: Attachment[] = []
  for (const path of task.images)
    attachments.push(await takeIn(fleet.images, holder, await readIncoming(path, 'flag')))
  return { ...task, attachments }
}
