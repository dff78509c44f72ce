import type { ReactNode } from 'react'
import { hasPlan } from '../../shared/plan.ts'
import { isRunning, type SessionState } from '../../shared/session-state.ts'
import type { Mode } from '../../shared/settings.ts'
import { pendingIds } from '../attachments/pending.ts'
import { TrustNotice } from '../hooks/TrustNotice.tsx'
import { DeadlineNotice } from '../limits/DeadlineNotice.tsx'
import { LimitsControl, LimitTags } from '../limits/LimitsControl.tsx'
import { MissingNotice } from '../missing/MissingNotice.tsx'
import { act, canStop, followTranscript, showDialog, stopTask } from '../store/actions.ts'
import { send as sendCommand } from '../store/bridge.ts'
import { useApp, useStore } from '../store/store.ts'
import { useCommand } from '../store/use-command.ts'
import { Button } from '../ui/Button.tsx'
import { shortcut } from '../ui/keys.ts'
import { WorktreeDock } from '../worktree/WorktreeDock.tsx'
import { Asks } from './Asks.tsx'
import { Composer } from './Composer.tsx'
import { ModelMenu } from './ModelMenu.tsx'
import { ModeMenu } from './ModeMenu.tsx'
import { PlanApproval } from './PlanApproval.tsx'
import { Queue } from './Queue.tsx'

/** Everything pinned under the transcript: the open asks, the queue and the composer. */
export function SessionComposer({ session, state }: { session: string; state: SessionState }): ReactNode {
  const hasModel = useApp((app) => app.engine.name !== null) || state.model !== null
  const paused = useApp((app) => app.paused)
  const steerKey = useApp((app) => shortcut(app.platform, 'Enter'))
  const mode = useModeInForce(session) ?? state.mode
  const ceiling = useModeInForce(state.parent)
  const worktree = useApp((app) => app.rows.find(({ id }) => id === session)?.worktree)
  const { run, error } = useCommand()
  const running = isRunning(state)
  const stoppable = useStore(({ view }) => view !== null && canStop(view))

  async function send(text: string, steer?: boolean): Promise<boolean> {
    if (!hasModel && !running) {
      showDialog('models')
      return false
    }
    const { ok } = await run({ type: 'prompt.send', session, text, steer, attachments: pendingIds(session) })
    if (ok) followTranscript()
    return ok
  }

  async function note(text: string): Promise<boolean> {
    const { ok } = await run({ type: 'note.add', session, text })
    if (ok) followTranscript()
    return ok
  }

  return (
    <div className="dock">
      <Asks session={session} own={state.ask} />
      {hasPlan(state) && <PlanApproval session={session} />}
      <WorktreeDock session={session} state={state} />
      {state.queue.length > 0 && <Queue session={session} queue={state.queue} running={running} />}
      <MissingNotice session={session} state={state} />
      <DeadlineNotice session={session} />
      {state.project !== null && (
        <TrustNotice
          project={state.project}
          folder={worktree?.phase === 'ready' ? worktree.folder : state.project}
          revision={running}
        />
      )}
      {paused && (
        <div className="dock-notice row">
          <span className="grow">All tasks are paused.</span>
          <Button onClick={() => act({ type: 'fleet.pause', paused: false })}>Resume tasks</Button>
        </div>
      )}
      {!hasModel && !running && (
        <div className="dock-notice row">
          <span className="grow">This session needs a model to go on.</span>
          <Button onClick={() => showDialog('models')}>Choose model</Button>
        </div>
      )}
      <Composer
        session={session}
        project={worktree?.phase === 'ready' ? worktree.folder : state.project}
        placeholder={
          running
            ? `Queue a prompt, or steer with ${steerKey}…`
            : `Send a prompt, ${state.project === null ? 'or' : '@ for files,'} / for commands…`
        }
        sendLabel={running ? 'Queue' : 'Send'}
        error={error}
        tags={<LimitTags limits={state.limits} project={state.project} />}
        onSend={send}
        onNote={note}
        onSteer={running ? (text) => send(text, true) : undefined}
        onStop={stoppable ? stopTask : undefined}
      >
        {state.project !== null && (
          <ModeMenu
            mode={mode}
            ceiling={ceiling}
            onChange={(mode) => run({ type: 'session.set-mode', session, mode })}
          />
        )}
        <ModelMenu
          model={state.model}
          onChange={(model) => run({ type: 'session.set-model', session, model })}
        />
        <LimitsControl
          session={session}
          project={state.project}
          mode={mode}
          limits={state.limits}
          save={(patch) => sendCommand({ type: 'session.set-limits', session, patch })}
        />
      </Composer>
    </div>
  )
}

function useModeInForce(session: string | null): Mode | undefined {
  return useApp((app) => app.rows.find(({ id }) => id === session)?.mode)
}
