import { stat } from 'node:fs/promises'
import { type Attachment, handleOf, isImage } from '../../shared/attachments.ts'
import { FlotillaError } from '../../shared/errors.ts'
import type { Source } from '../documents/content.ts'
import { locate } from '../guardrails/place.ts'
import type { ToolContext } from './tool.ts'

type Context = Pick<ToolContext, 'attachments' | 'project' | 'dataDir'>

export const isChat = ({ project }: Context): boolean => project === ''

export function sourceOf(attachment: Attachment, { attachments }: Context): Source {
  if (isImage(attachment))
    throw new FlotillaError('input', `${handleOf(attachment)} is an image. read gives what is in it.`)
  return { path: attachments.pathOf(attachment), name: handleOf(attachment) }
}

export function attachedDocuments(context: Context): Source[] {
  const documents = context.attachments.list().filter((attachment) => !isImage(attachment))
  return [...new Map(documents.map((each) => [each.name, sourceOf(each, context)])).values()]
}

/** The attachment that a `path` argument names, or null for a path on disk. A chat has no such paths. */
export async function attachmentAt(path: string, context: Context): Promise<Attachment | null> {
  const { attachments } = context
  const named = attachments.resolve(path, { bare: isChat(context) })
  if (named) return named
  if (isChat(context)) {
    const names = attachments.list().map(handleOf).join(', ') || 'none'
    throw new FlotillaError('input', `A chat reaches no files, only its attachments: ${names}.`)
  }
  // Models leave the prefix out. A file of that name comes first.
  const bare = attachments.resolve(path, { bare: true })
  return bare && !(await stat((await locate(context, path)).path).catch(() => null)) ? bare : null
}
