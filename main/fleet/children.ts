import type { LoggedEvent, Outcome, SessionEvent } from '../../shared/events.ts'
import { payloadOf } from '../../shared/events.ts'
import { CHAT_KIND, DEFAULT_KIND, TOOL_NAMES } from '../../shared/kinds.ts'
import { isMcpTool, MCP_PREFIX } from '../../shared/mcp.ts'
import { addTokens, NO_TOKENS, tokensOf } from '../../shared/usage.ts'
import { childReport, FORKED } from '../kernel/notes.ts'
import { usableIn } from '../tools/built-in.ts'
import type { Delegation } from '../tools/tool.ts'
import { copyConversation } from './branching.ts'
import { conversationOf } from './conversation-of.ts'
import { findKind } from './kinds.ts'
import { allowsTool, modeOf } from './permissions.ts'
import type { Relations, Session } from './session.ts'
import { lastResult } from './task-result.ts'
import { titleFrom } from './title.ts'

const MAX_RUNNING = 4

/** A session's children: starting them, letting a few run at a time, and hearing from them. */
export class Children {
  readonly sessions: Session[] = []
  readonly #parent: Session
  readonly #create: Relations['create']
  /** Children with a task, in order of arrival, each with the function that lets it run. The first few run. */
  readonly #line = new Map<Session, () => void>()

  constructor(parent: Session, create: Relations['create']) {
    this.#parent = parent
    this.#create = create
  }

  start({ task, kind = DEFAULT_KIND, fork = false, deadlineSecs }: Delegation): Session {
    const parent = this.#parent
    const { host, lineage, log, tasks } = parent
    const { settings } = host.settings()
    const overlay = findKind(kind, settings)
    const mode = modeOf(lineage)
    const lost = TOOL_NAMES.filter((tool) => !allowsTool(lineage, tool) || !usableIn(mode).includes(tool))
    const lostMcp =
      mode === 'plan' ? [`${MCP_PREFIX}*`] : lineage.flatMap(({ toolsOff }) => toolsOff.filter(isMcpTool))
    const created: SessionEvent[] = [
      {
        type: 'session-created',
        project: kind === CHAT_KIND ? null : log.state.project,
        mode,
        kind,
        overlay: {
          ...overlay,
          hide: [...(overlay.hide ?? []), ...settings.children_hide, ...lost, ...lostMcp],
        },
        parent: parent.id,
        scratch: false,
      },
      { type: 'titled', title: titleFrom(task), by: 'prompt' },
    ]
    if (log.state.model) created.push({ type: 'model-changed', model: log.state.model })
    // The parent's deadline and ceiling hold for the child as they are. Keep working and the check do not.
    const limits = { deadline_secs: deadlineSecs ?? null, max_turns: log.state.limits.max_turns }
    if (limits.deadline_secs || limits.max_turns) created.push({ type: 'limits-changed', patch: limits })
    const options = { settings: tasks.running?.prompt.settings, apiKey: tasks.running?.apiKey }
    return this.#create(parent, (child) => {
      if (fork) {
        copyConversation(conversationOf(parent), child, created, FORKED)
        // The frame is the parent's, so the kind's instructions cannot be in its system prompt.
        if (overlay.instructions) conversationOf(child).addNote(overlay.instructions, 'kind')
      }
      child.tasks.send(task, { ...options, before: fork ? [] : created })
      log.record({ type: 'child-started', child: child.id })
    })
  }

  /** Resolves when the child may run, or its task is stopped. */
  async admit(child: Session, signal: AbortSignal): Promise<void> {
    const { promise, resolve } = Promise.withResolvers<void>()
    this.#line.set(child, resolve)
    if (this.#line.size <= MAX_RUNNING || signal.aborted) return
    signal.addEventListener('abort', () => resolve())
    child.setProgress({ phase: 'queued' })
    await promise
  }

  onChildEvent(child: Session, event: LoggedEvent): void {
    if (event.type === 'task-ended') {
      this.#line.delete(child)
      for (const admit of [...this.#line.values()].slice(0, MAX_RUNNING)) admit()
      this.#report(child, payloadOf(event))
    } else if (event.type === 'turn-ended') {
      const events: SessionEvent[] = [{ type: 'child-spent', spent: event.spent }]
      if (event.usage) {
        const total = child.log.state.usage
          .filter(({ source }) => source !== 'child')
          .reduce(addTokens, NO_TOKENS)
        const turn = tokensOf(event.usage)
        events.push({
          type: 'child-usage',
          child: child.id,
          source: 'child',
          model: event.model,
          turn,
          total,
        })
      }
      for (let ancestor = child.parent; ancestor; ancestor = ancestor.parent)
        ancestor.log.recordAnyway(...events)
    }
  }

  /** Settles what a crash left owed between a child's end and its report. */
  recover(): void {
    for (const id of this.#parent.log.state.owed) {
      const child = this.sessions.find((session) => session.id === id)
      const outcome = child?.log.state.task?.outcome
      if (child && outcome) this.#report(child, outcome)
      else {
        // It never began, and must not begin now that nobody waits for it.
        for (const { promptId } of child?.log.state.queue ?? [])
          child?.log.recordAnyway({ type: 'prompt-cancelled', promptId, discarded: true })
        this.#parent.log.recordAnyway({ type: 'child-ended', child: id, report: null })
      }
    }
  }

  /** A crash can fall between a child's first prompt and the parent's note of it. */
  claimLast(): void {
    const { log } = this.#parent
    const child = this.sessions.at(-1)?.id
    if (child && !log.events().some((event) => event.type === 'child-started' && event.child === child))
      log.recordAnyway({ type: 'child-started', child })
  }

  #report(child: Session, outcome: Outcome): void {
    const { log, tasks } = this.#parent
    // A later task of the child is the user's own affair.
    if (!log.state.owed.includes(child.id)) return
    const parentStopped =
      tasks.running?.controller.signal.aborted ?? log.state.task?.outcome?.outcome === 'cancelled'
    const answer = outcome.outcome === 'completed' ? answerOf(child) : ''
    const report =
      outcome.outcome === 'cancelled' && parentStopped
        ? null
        : childReport(child.log.state.title, outcome, answer)
    log.recordAnyway({ type: 'child-ended', child: child.id, report })
  }
}

/** A parent must get its report even if the child's log is damaged, or it would wait for ever. */
function answerOf({ log, host }: Session): string {
  try {
    return lastResult(log.events())?.text ?? ''
  } catch (error) {
    host.store.health.explain(error)
    return ''
  }
}
