import { CornerDownLeft } from 'lucide-react'
import type { ReactNode } from 'react'
import type { TranscriptItem } from '../../shared/transcript.ts'
import { CopyButton } from '../ui/CopyButton.tsx'
import { Fold, PREVIEW_CHARS } from '../ui/Fold.tsx'
import { dotted } from '../ui/format.ts'
import { Actions, ForkButton } from './Actions.tsx'
import { ChildLink } from './ChildLink.tsx'
import { Markdown } from './Markdown.tsx'

/** The line that introduces an answer to the model. The report of a child that gave none is one sentence. */
const INTRODUCTION = /^The child working on "(.*)" reports:\n/
/** Markdown that would be noise in a one-line preview. */
const MARKUP = /\*\*|`|^#+ /gm

interface Props {
  session: string
  item: Extract<TranscriptItem, { kind: 'report' }>
}

export function Report({ session, item: { key, messageId, child, text } }: Props): ReactNode {
  const [introduction = '', title] = INTRODUCTION.exec(text) ?? []
  const body = text.slice(introduction.length)
  const head = (
    <>
      <span className="tool-name">Report</span>{' '}
      <span className="fold-subject truncate">
        {dotted(title, body.slice(0, PREVIEW_CHARS).replace(MARKUP, ''))}
      </span>
    </>
  )
  const actions = (
    <Actions place="beside">
      <ForkButton session={session} messageId={messageId} />
    </Actions>
  )
  return (
    <Fold id={key} icon={<CornerDownLeft size={14} />} head={head} actions={actions}>
      {child && <ChildLink child={child} />}
      <article className="report" aria-label="Report">
        <Markdown text={body} />
        <Actions place="below" always>
          <CopyButton label="Copy report" text={body} />
        </Actions>
      </article>
    </Fold>
  )
}
