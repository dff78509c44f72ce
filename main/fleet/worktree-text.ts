/** What is said of worktrees to the model and to git. */
import type { Conflict } from '../workspace/worktrees/finish.ts'
import { PROJECT_COPY } from '../workspace/worktrees/work.ts'

const MAX_SLUG_CHARS = 28
const MAX_CONFLICTS_NAMED = 40

export const REMADE_NOTE =
  'The working folder was made anew from the project. Earlier changes are in it only if the user applied them.'

export function branchName(title: string, id: string): string {
  const words =
    title
      .normalize()
      .toLowerCase()
      .match(/[\p{L}\p{M}\p{N}]+/gu) ?? []
  const whole = [...words.join('-')]
  const cut = whole.slice(0, MAX_SLUG_CHARS + 1).join('')
  const slug = whole.length > MAX_SLUG_CHARS ? cut.replace(/-[^-]*$/u, '') : cut
  return `flotilla/${slug || 'session'}-${id.slice(0, 4)}`
}

/** `prefix` leads from the top of the worktree to where the model's paths start. */
export function conflictPrompt(conflicts: Conflict[], prefix: string): string {
  const lines = conflicts.slice(0, MAX_CONFLICTS_NAMED).map(({ path: whole, how }) => {
    const path = whole.startsWith(prefix)
      ? whole.slice(prefix.length)
      : prefix.replace(/[^/]+/g, '..') + whole
    if (how === 'markers') return `- ${path}`
    if (how === 'moved')
      return `- ${path}: one side deleted or moved it, and the other changed it. Keep it or delete it.`
    return `- ${path}: the project's version is in ${path}${PROJECT_COPY}. Keep the right one as ${path}, and delete the other.`
  })
  const more = conflicts.length - lines.length
  return [
    'The project changed while you worked. Its changes are now merged into your files, and these have conflicts:',
    [...lines, ...(more > 0 ? [`- and ${more} more`] : [])].join('\n'),
    "In a file, your lines stand between `<<<<<<<` and `=======`, and the project's between `=======` and `>>>>>>>`. Read each file, edit it so that it keeps what both sides meant, and remove the three marker lines.",
  ].join('\n\n')
}
