/** The owner's side of `flotilla run`, the same whether the owner is the app or the command itself. */

import { checkNotApi } from '../../shared/api.ts'
import { FlotillaError } from '../../shared/errors.ts'
import type { Outcome } from '../../shared/events.ts'
import { CHAT_KIND } from '../../shared/kinds.ts'
import { chooseMemory } from '../fleet/briefing.ts'
import type { Fleet } from '../fleet/fleet.ts'
import type { FleetEvent } from '../fleet/host.ts'
import { worktreeOf } from '../fleet/project.ts'
import type { Session } from '../fleet/session.ts'
import { limitsFromFlags } from '../limits/flags.ts'
import type { Control, Update } from './protocol.ts'
import type { StagedTask } from './stage-task.ts'

export interface Attendance {
  control(control: Control): void
  /** Ends the updates. The task goes on. */
  leave(): void
}

export interface Attendant {
  update(update: Update): void
  /** With no window, the asks of prompts that are ahead in the queue come here too. */
  alone: boolean
}

/** Sends the prompt, and tells the attendant of its task. It throws if the prompt is refused. */
export function attendTask(fleet: Fleet, task: StagedTask, { update, alone }: Attendant): Attendance {
  // A prompt's first events come before its session and id are known.
  const early: FleetEvent[] = []
  let hear = (push: FleetEvent): void => void early.push(push)
  const leave = fleet.subscribe((push) => hear(push))
  let sent: { session: Session; promptId: string }
  try {
    sent = submit(fleet, task)
  } catch (error) {
    leave()
    throw error
  }
  const { session, promptId } = sent
  const member = (id: string): Session | undefined => session.tree.find((other) => other.id === id)
  let phase: 'queued' | 'running' | 'ended' = 'queued'

  hear = (push) => {
    if (push.type === 'progress' && push.session === session.id && phase === 'running')
      update({ type: 'progress', progress: push.progress })
    if (push.type !== 'event' || phase === 'ended') return
    const { event } = push
    if (event.type === 'ask-opened' || event.type === 'ask-closed') {
      const asker = member(push.session)
      if (asker && (phase === 'running' || alone))
        update({ ...push, child: asker === session ? undefined : asker.log.state.title })
    } else if (push.session === session.id) {
      const own = 'promptId' in event && event.promptId === promptId
      if (own && (event.type === 'task-started' || event.type === 'prompt-delivered')) phase = 'running'
      const opening =
        event.type === 'session-created' || event.type === 'titled' || event.type === 'mode-changed'
      if (own || opening || phase === 'running') update(push)
      if (own ? event.type === 'prompt-cancelled' : phase === 'running' && event.type === 'task-ended')
        phase = 'ended'
      if (phase === 'queued' && event.type === 'task-ended') giveUpIfStalled(event)
    }
  }

  /** A queue that the store has stopped would keep the command waiting for ever. */
  function giveUpIfStalled(last: Outcome): void {
    if (last.outcome !== 'failed' || last.error.kind !== 'store') return
    queueMicrotask(() => {
      if (phase !== 'queued' || session.tasks.running) return
      phase = 'ended'
      const message = `${last.error.message} The prompt stays queued in session ${session.id}.`
      update({ type: 'refused', error: { kind: 'store', message } })
    })
  }

  function control(wanted: Control): void {
    if (wanted.type === 'answer') {
      const asker = member(wanted.session)
      // The window may have answered first.
      if (asker?.log.state.ask?.id === wanted.askId) asker.asks.answer(wanted.askId, wanted.answer)
    } else if (phase === 'running') session.tasks.stop()
    else if (phase === 'queued') session.tasks.cancel(promptId)
  }

  const queued = session.log.state.queue.some((prompt) => prompt.promptId === promptId)
  update({
    type: 'accepted',
    session: session.id,
    promptId,
    queued,
    worktree: worktreeOf(session.lineage) ?? undefined,
  })
  early.forEach(hear)
  return { control, leave }
}

function submit(fleet: Fleet, task: StagedTask): { session: Session; promptId: string } {
  const { text, project, kind, mode, settings, apiKey, attachments, limits: flags = {} } = task
  if (task.session === undefined) {
    const limits = limitsFromFlags(flags, fleet.defaultLimits(kind === CHAT_KIND ? null : (project ?? null)))
    return fleet.start({
      project: project ?? null,
      mode: mode ?? 'auto',
      kind,
      worktree: task.worktree,
      memories: task.memories,
      text,
      settings,
      limits,
      apiKey,
      attachments,
    })
  }
  const session = fleet.get(task.session)
  const { state } = session.log
  checkNotApi(state)
  const conflict = (says: string): FlotillaError =>
    new FlotillaError('input', `Session ${session.id} ${says}.`)
  if (project !== undefined && state.project !== null && project !== state.project)
    throw conflict(`works in ${state.project}, so --cwd cannot be ${project}`)
  if (kind !== undefined && kind !== state.kind)
    throw conflict(`is of the kind ${state.kind}, so --kind cannot be ${kind}`)
  const limits = limitsFromFlags(flags, state.limits)
  if (Object.keys(limits).length > 0) session.limits.set(limits)
  if (mode !== undefined) session.setMode(mode)
  for (const [name, use] of Object.entries(task.memories ?? {})) chooseMemory(session, name, use)
  return { session, promptId: session.tasks.send(text, { settings, apiKey, attachments }) }
}
