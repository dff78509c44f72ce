import { handleOf } from '../../shared/attachments.ts'
import { FlotillaError } from '../../shared/errors.ts'
import type { SessionAttachments } from '../images/session-attachments.ts'

/** A chat has no project, so whatever names a file must name an attachment. Returns the arguments with it in full. */
export function withinAttachments(
  tool: string,
  args: Record<string, unknown>,
  attachments: SessionAttachments,
): Record<string, unknown> {
  const key = tool === 'look' ? 'image' : 'path'
  // A search of everything goes through the attachments.
  if (tool === 'search' && (args.path || '.') === '.') return { ...args, path: undefined }
  const found = attachments.resolve(String(args[key] ?? ''), { bare: true })
  if (found) return { ...args, [key]: handleOf(found) }
  const names = [...new Set(attachments.list().map(handleOf))].join(', ') || 'none yet'
  throw new FlotillaError('input', `A chat reaches no files, only its attachments: ${names}.`)
}
