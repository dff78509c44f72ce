import './worktree.css'
import { Check, CircleAlert, GitBranch, TriangleAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import { isRunning } from '../../shared/session-state.ts'
import { namesOf, type Worktree, type WorktreeStatus } from '../../shared/worktree.ts'
import { useStore } from '../store/store.ts'
import { Button } from '../ui/Button.tsx'
import { plural } from '../ui/format.ts'
import { Spinner } from '../ui/Spinner.tsx'
import { useStatus } from './use-status.ts'
import { applyWorktree, commitWorktree, discardWorktree, handBack, useWorktrees } from './worktree-actions.ts'

const DOING: Record<string, string> = {
  'worktree.apply': 'Applying…',
  'worktree.merge': 'Merging the project in…',
  'worktree.commit': 'Committing…',
  'worktree.discard': 'Removing the worktree…',
}

/** The ways to finish the open session's worktree, between its tasks. It stands by the composer, or in the Changes tab. */
export function WorktreeBar({ session }: { session: string }): ReactNode {
  const worktree = useStore(({ view }) => (view && !isRunning(view.state) ? view.state.worktree : null))
  if (!worktree || worktree.phase === 'planned' || worktree.news?.type === 'set-up-failed') return null
  return <Finish session={session} worktree={worktree} />
}

function Finish({ session, worktree }: { session: string; worktree: Worktree }): ReactNode {
  const reply = useStatus(
    session,
    useStore(({ view }) => view),
  )
  const doing = useWorktrees(({ pending }) => DOING[pending[session] ?? ''])
  if (reply === null) return null
  if (doing) return <Bar icon={<Spinner />} text={doing} />
  if (reply.ok) return <Holdings session={session} worktree={worktree} status={reply.value} />
  return (
    <Bar
      tone="bad"
      icon={<CircleAlert size={14} />}
      text="The worktree cannot be read"
      detail={reply.error.message}
    >
      <Button onClick={() => discardWorktree(session)}>Discard</Button>
    </Bar>
  )
}

function Holdings({
  session,
  worktree,
  status,
}: {
  session: string
  worktree: Worktree
  status: WorktreeStatus
}): ReactNode {
  const { branch, news, phase } = worktree
  const { present, files, committed, unmerged, atRisk, unresolved } = status
  const branchIcon = <GitBranch size={14} />
  if (!present || phase === 'removed') {
    const kept = unmerged || (news?.type === 'removed' && news.branchKept)
    return (
      <Bar
        icon={branchIcon}
        text={phase === 'removed' ? 'The worktree was removed' : 'The worktree’s folder is gone'}
        detail={`${kept ? `The branch ${branch} is kept. ` : ''}The next prompt makes a new one from the project.`}
      />
    )
  }
  const discard = (
    <Button look="quiet" onClick={() => discardWorktree(session)}>
      {atRisk ? 'Discard' : 'Remove worktree'}
    </Button>
  )
  const commit = <Button onClick={() => commitWorktree(session)}>Commit…</Button>
  const conflicts = news?.type === 'conflict' ? news.files : unresolved
  const apply = (
    <Button
      look={committed || conflicts.length > 0 ? 'plain' : 'primary'}
      title="Merge the changes into your working files. Nothing is staged or committed."
      onClick={() => applyWorktree(session)}
    >
      {conflicts.length > 0 ? 'Try again' : 'Apply to project'}
    </Button>
  )
  if (conflicts.length > 0) {
    const fresh = news?.type === 'conflict'
    return (
      <Bar
        tone="warn"
        icon={<TriangleAlert size={14} />}
        text={
          fresh
            ? `Nothing was applied: ${plural(conflicts.length, 'file')} in conflict`
            : `${plural(conflicts.length, 'file')} still in conflict`
        }
        detail={namesOf(conflicts)}
      >
        {discard}
        {fresh && apply}
        <Button
          look="primary"
          title="Merge the project into the worktree, and ask the agent to resolve the conflicts."
          onClick={() => handBack(session)}
        >
          Hand back to the agent
        </Button>
      </Bar>
    )
  }
  const done = <Check size={14} />
  if (committed) {
    return (
      <Bar
        tone="good"
        icon={done}
        text={files.length > 0 ? 'Committed' : 'Applied and committed'}
        title={`On ${branch}`}
      >
        {discard}
        {files.length > 0 && apply}
      </Bar>
    )
  }
  if (files.length > 0) {
    return (
      <Bar icon={branchIcon} text={`${plural(files.length, 'file')} to apply`} title={namesOf(files)}>
        {discard}
        {commit}
        {apply}
      </Bar>
    )
  }
  if (news?.type !== 'applied') return null
  const text =
    news.files.length > 0
      ? `Applied ${plural(news.files.length, 'file')} to the project`
      : 'The project has all of it'
  return (
    <Bar tone="good" icon={done} text={text} title={namesOf(news.files)}>
      {discard}
    </Bar>
  )
}

interface BarProps {
  tone?: 'good' | 'warn' | 'bad'
  icon: ReactNode
  text: string
  title?: string
  detail?: string
  children?: ReactNode
}

function Bar({ tone, icon, text, title, detail, children }: BarProps): ReactNode {
  return (
    <section className="worktree-bar" aria-label="Worktree" data-tone={tone}>
      <div className="worktree-says" role="status" title={title}>
        {icon}
        <div>
          <p>{text}</p>
          {detail && <p className="hint">{detail}</p>}
        </div>
      </div>
      {children && <div className="worktree-actions">{children}</div>}
    </section>
  )
}
