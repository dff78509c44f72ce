import './worktree.css'
import type { ReactNode } from 'react'
import { isRunning, type SessionState } from '../../shared/session-state.ts'
import { showProjectSettings } from '../store/dialog-pages.ts'
import { useStore } from '../store/store.ts'
import { Button } from '../ui/Button.tsx'
import { ScrollBox } from '../ui/ScrollBox.tsx'
import { WorktreeBar } from './WorktreeBar.tsx'
import { retryTask, skipSetUp } from './worktree-actions.ts'

/** Above the composer: the set-up command while it runs or has failed, and then the bar unless the Changes tab shows it. */
export function WorktreeDock({ session, state }: { session: string; state: SessionState }): ReactNode {
  const live = useStore(({ view }) => (view?.progress?.phase === 'set-up' ? view.progress : null))
  const inChanges = useStore(({ inspector, inspectorTab }) => inspector && inspectorTab === 'changes')
  const news = state.worktree?.news
  if (live) return <SetUp command={live.command} output={live.output} />
  if (news?.type !== 'set-up-failed' || isRunning(state))
    return inChanges ? null : <WorktreeBar session={session} />
  return (
    <SetUp command={news.command} output={news.output}>
      <Button look="quiet" onClick={() => showProjectSettings(state.project ?? '', 'Worktrees')}>
        Edit command
      </Button>
      <Button onClick={() => skipSetUp(session)}>Go on without it</Button>
      <Button look="primary" onClick={() => retryTask(session)}>
        Run again
      </Button>
    </SetUp>
  )
}

function SetUp({
  command,
  output,
  children,
}: {
  command: string
  output: string
  children?: ReactNode
}): ReactNode {
  return (
    <section className="worktree-set-up" aria-label="Set-up command">
      <p className="row">
        <span className="hint">Set-up</span>
        <code className="truncate" title={command}>
          {command}
        </code>
      </p>
      {output.trim() !== '' && (
        <ScrollBox className="worktree-output" label="Output">
          <pre>{output.trimEnd()}</pre>
        </ScrollBox>
      )}
      {children && <div className="worktree-actions">{children}</div>}
    </section>
  )
}
