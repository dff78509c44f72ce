import { FlotillaError, toErrorData } from '../../shared/errors.ts'
import type { Outcome } from '../../shared/events.ts'
import { traceOfError } from '../base/log-text.ts'
import { stopOf, TaskStop } from '../kernel/stop.ts'
import { runCompaction, runTask } from '../kernel/task.ts'
import { briefer } from './briefing.ts'
import { conversationOf } from './conversation-of.ts'
import { openHooks, type TaskHooks } from './hooks/task-hooks.ts'
import { inboxOf } from './inbox.ts'
import { leadIn } from './lead-in.ts'
import { checkFolders, checkProject } from './project.ts'
import { offerAttachmentTools } from './prompt-attachments.ts'
import { mendIfCut } from './recovery.ts'
import type { Session } from './session.ts'
import { offerMcpTools } from './session-mcp.ts'
import { ownerOf, prepareWorktree } from './session-worktree.ts'
import { taskSettings } from './task-settings.ts'
import type { RunningTask } from './tasks.ts'

/** Joins the kernel to a session for one task. The task has started when this returns, and it never rejects. */
export async function runPrompt(
  session: Session,
  { prompt, apiKey, controller }: RunningTask,
): Promise<Outcome> {
  const { log, host, limits } = session
  const { signal } = controller
  let endWatch = (): void => {}
  let hooks: TaskHooks | undefined
  let outcome: Outcome
  async function unpaused(): Promise<void> {
    do {
      await host.battery.pass(session, signal)
      await host.gate.pass(signal)
    } while (host.battery.holds(session) && !signal.aborted)
    try {
      if (!prompt.compact) checkFolders(session)
    } catch (error) {
      // As with a stop, the reply's other calls still get their results.
      controller.abort(error)
    }
  }
  try {
    const { settings: stored, error } = host.settings()
    const settings = taskSettings(host, stored, log.state.model, prompt.settings)
    const conversation = conversationOf(session)
    mendIfCut(log, conversation)
    offerAttachmentTools(session, conversation)
    const first = log.state.task === null || log.state.headId === null
    conversation.addWith(
      { type: 'task-started', promptId: prompt.promptId, maxTurns: limits.maxTurns(settings) },
      prompt.compact ? [] : leadIn(session, prompt, conversation.messages),
    )
    if (!prompt.compact) endWatch = limits.enforce(controller)
    if (error !== null) throw new FlotillaError('input', error)
    if (limits.maxTurns(settings) === 0)
      throw new TaskStop(
        'max_turns',
        "The agent's reminder was due, but the turns of your last prompt are used up.",
      )
    if (log.state.project !== null) checkProject(log.state.project)
    const owner = prompt.compact ? null : ownerOf(session)
    const remade = owner && (await prepareWorktree(session, owner, signal))
    if (remade) conversation.addNote(remade)
    await session.parent?.children.admit(session, signal)
    if (!prompt.compact) hooks = openHooks(session, conversation, controller, stored.hooks.length > 0)
    if (hooks) await hooks.beforeTask(prompt.text, first)
    const run = prompt.compact ? runCompaction : runTask
    outcome = await host.withEngine(
      { ...settings, apiKey },
      async (engine) => {
        if (!prompt.compact) await offerMcpTools(session, conversation, engine, signal, unpaused)
        return run({
          key: session.id,
          conversation,
          engine,
          toolbox: session.toolbox,
          inbox: inboxOf(session, conversation, signal),
          images: host.reader.sourceFor(
            session.attachments,
            settings,
            [log.state.project ?? [], session.folder ?? []].flat(),
          ),
          settings,
          signal,
          unpaused,
          brief: briefer(session, conversation, signal),
          hooks,
          bounds: limits.bounds(settings),
          reserve: (...sizes) =>
            limits.reserve(...sizes, signal, () => session.setProgress({ phase: 'spend' })),
          clock: host.monotonic,
          record: (...events) => log.record(...events),
          progress: (progress) => session.setProgress(progress),
          ask: (request, callId) => hooks?.ask(request, callId) ?? session.asks.open(request, callId, signal),
        })
      },
      { onNotice: (text) => log.record({ type: 'engine-notice', text }) },
    )
  } catch (error) {
    const cause: unknown = signal.aborted ? signal.reason : error
    const stop = stopOf(cause)
    if (stop) outcome = { outcome: 'stopped', ...stop }
    else if (signal.aborted && !(cause instanceof FlotillaError)) outcome = { outcome: 'cancelled' }
    else outcome = { outcome: 'failed', error: toErrorData(host.store.health.explain(cause)) }
    // The transcript has the message, but not the place in the code.
    if (outcome.outcome === 'failed') host.log?.(`A task failed: ${traceOfError(cause)}\n`)
  }
  if (hooks) await hooks.afterTask(outcome)
  endWatch()
  return outcome
}
