import { Bot, type LucideIcon, User, Wrench } from 'lucide-react'
import type { ReactNode } from 'react'
import type { SearchHit } from '../../shared/commands.ts'
import { dotted } from '../ui/format.ts'
import { MarkIcon } from '../ui/MarkIcon.tsx'
import { baseName } from '../ui/paths.ts'
import type { Result } from './results.ts'

const ROLES: Record<SearchHit['role'], [string, LucideIcon]> = {
  prompt: ['Prompt', User],
  answer: ['Answer', Bot],
  tool: ['Tool', Wrench],
}

/** Markdown's signs, and a link, whose words stay. */
const MARKUP = /\*\*|`+|#{2,} |\[([^\]]*)\]\([^)\s]*\)?/g
/** A snippet may begin in the middle of a word. */
const CUT_WORD = /^…\w{1,12} /
const DAY = new Intl.DateTimeFormat('en-US', { dateStyle: 'medium' })

export function ResultView({ result }: { result: Result }): ReactNode {
  if (result.section === 'Commands') {
    const { icon: Icon, label, shortcut } = result.command
    return (
      <>
        <Icon size={14} />
        <span className="grow truncate">{label}</span>
        <span className="hint" aria-hidden>
          {shortcut}
        </span>
      </>
    )
  }

  const { mark, title, project, archived, api } = result.row
  if (result.section === 'Sessions')
    return (
      <>
        <MarkIcon mark={mark} />
        <span className="grow truncate">{title}</span>
        <span className="palette-place hint truncate">
          {dotted(
            archived && 'Archived',
            project === null ? (api ? 'Local API' : 'Chat') : baseName(project),
          )}
        </span>
      </>
    )

  const [role, Icon] = ROLES[result.hit.role]
  const [before, match, after] = result.hit.snippet
  const plain = (text: string): string => (result.hit.role === 'answer' ? text.replace(MARKUP, '$1') : text)
  return (
    <>
      <Icon size={14} />
      <div className="grow">
        <div className="truncate">
          {plain(before).replace(CUT_WORD, '…')}
          <mark>{match}</mark>
          {plain(after)}
        </div>
        <div className="hint truncate">{dotted(title, role, DAY.format(result.hit.at))}</div>
      </div>
    </>
  )
}
