/** The hooks of one task: when they run, and what their answers do. */
import { randomUUID } from 'node:crypto'
import type { AskAnswer, AskRequest } from '../../../shared/asks.ts'
import type { Outcome } from '../../../shared/events.ts'
import type { HookEvent } from '../../../shared/hooks.ts'
import { listsTool } from '../../../shared/mcp.ts'
import type { AssistantMessage, ToolCall, ToolResult } from '../../../shared/messages.ts'
import { describeOutcome } from '../../../shared/outcome.ts'
import type { Wish } from '../../extensions/hooks/answer.ts'
import { type LoadedHook, loadoutOf } from '../../extensions/loadout.ts'
import { leftOutNotice } from '../../extensions/trust-view.ts'
import { denied } from '../../guardrails/approval.ts'
import type { Conversation } from '../../kernel/conversation.ts'
import type { Cut, Hooks } from '../../kernel/hooks.ts'
import { CUT_OFF_NOTE } from '../../kernel/notes.ts'
import { TaskStop } from '../../kernel/stop.ts'
import { siteOf } from '../project.ts'
import type { Session } from '../session.ts'
import { runHook } from './runner.ts'

const PROGRESS_MS = 1000
/** All the time that `after_task` gets once the task has been stopped. */
const LAST_WORD_MS = 3000

/** Tells the user what is left out. Undefined where there are no hooks, so that such a task pays nothing more. */
export function openHooks(
  session: Session,
  conversation: Conversation,
  controller: AbortController,
  hasOwn: boolean,
): TaskHooks | undefined {
  const { trust, bundles, hooks } = loadoutOf(session.host.dataDir, siteOf(session))
  const notices = [
    trust && leftOutNotice(trust),
    ...bundles.map(({ name, problem }) => problem && `Part of the bundle ${name} was left out: ${problem}`),
  ]
  for (const text of session.parent ? [] : notices)
    if (text) session.log.record({ type: 'engine-notice', text })
  // What is left out now may be trusted or mended while the task runs.
  const any = hasOwn || hooks.length > 0 || notices.some(Boolean)
  return any ? new TaskHooks(session, conversation, controller, trust?.state === 'trusted') : undefined
}

const lapseOf = ({ name }: LoadedHook): string =>
  `The required hook "${name}" could not run, since it has changed or been removed.`

export class TaskHooks implements Hooks {
  readonly #session: Session
  readonly #conversation: Conversation
  readonly #controller: AbortController
  readonly #calls = new WeakMap<ToolCall, { tool: string; arguments: object }>()
  /** The required hooks that were to see a call's result when it began. */
  readonly #awaited = new WeakMap<ToolCall, LoadedHook[]>()
  /** The progress hooks that are running, by key. */
  readonly #watching = new Map<string, Promise<void>>()
  #steers: string[] = []
  #deniedAsk: { callId: string; why: string } | null = null
  #turn = 0
  #answer = ''
  /** Whether the project was trusted at the last look. */
  #trusted: boolean

  constructor(session: Session, conversation: Conversation, controller: AbortController, trusted: boolean) {
    this.#trusted = trusted
    this.#session = session
    this.#conversation = conversation
    this.#controller = controller
  }

  get steering(): boolean {
    return this.#steers.length > 0
  }

  async beforeTask(prompt: string, first: boolean): Promise<void> {
    if (first) await this.#fire('session_start', { prompt })
    await this.#fire('before_task', { prompt })
    this.#controller.signal.throwIfAborted()
  }

  async beforeTurn(): Promise<void> {
    await this.#fire('before_turn', { turn: ++this.#turn })
    // Nothing may come between the halves of an answer.
    if (this.#controller.signal.aborted || this.#conversation.messages.at(-1)?.text === CUT_OFF_NOTE) return
    for (const text of new Set(this.#steers))
      this.#conversation.add({ id: randomUUID(), role: 'user', source: 'note', about: 'hook', text })
    this.#steers = []
  }

  watchReply(reply: AssistantMessage, begun: () => boolean, cut: () => void): () => Cut | null {
    if (this.#hooksAt('generation_progress').length === 0) return () => null
    const over = new AbortController()
    const signal = AbortSignal.any([this.#controller.signal, over.signal])
    const startedAt = this.#session.host.monotonic()
    const heard = new Set<string>()
    let cutBy: Cut | null = null
    const watch = async (hook: LoadedHook): Promise<void> => {
      const elapsed_secs = Math.floor((this.#session.host.monotonic() - startedAt) / 1000)
      const facts = { turn: this.#turn, text: reply.text, thought: reply.thought, elapsed_secs }
      for (const wish of await runHook(this.#session, hook, facts, signal)) {
        // The same text gets the same answer every second.
        const said = JSON.stringify([hook.key, wish])
        if (signal.aborted || heard.has(said)) continue
        heard.add(said)
        if (wish.action !== 'cut') this.#grant(hook, wish)
        else {
          cutBy ??= { hook: hook.name, reason: wish.message }
          cut()
        }
      }
    }
    const timer = setInterval(() => {
      if (!begun() || signal.aborted) return
      for (const hook of this.#hooksAt('generation_progress')) {
        if (this.#watching.has(hook.key)) continue
        this.#watching.set(
          hook.key,
          watch(hook).finally(() => this.#watching.delete(hook.key)),
        )
      }
    }, PROGRESS_MS)
    return () => {
      clearInterval(timer)
      over.abort()
      if (cutBy)
        this.#record(
          { name: cutBy.hook, event: 'generation_progress' },
          { action: 'cut', message: cutBy.reason },
        )
      return cutBy
    }
  }

  async afterTurn({ text, thought, calls }: AssistantMessage, finish: string): Promise<void> {
    this.#answer = text
    const made = calls.map((call) => ({ tool: call.name, arguments: call.arguments }))
    await this.#fire('after_turn', { turn: this.#turn, text, thought, calls: made, finish })
  }

  beforeCall(call: ToolCall, tool: string, args: object): Promise<{ deny?: string; ask?: string }> {
    const facts = { tool, arguments: args }
    this.#calls.set(call, facts)
    this.#awaited.set(
      call,
      this.#hooksAt('after_tool_call', tool).filter(({ required }) => required),
    )
    return this.#fire('before_tool_call', { call_id: call.id, ...facts }, tool)
  }

  async afterCall(call: ToolCall, result: ToolResult): Promise<ToolResult> {
    const facts = this.#calls.get(call)
    if (this.#deniedAsk?.callId === call.id) return denied(this.#deniedAsk.why)
    if (facts === undefined || (result.status !== 'ok' && result.status !== 'error')) return result
    const { status, text } = result
    // The call itself may have changed a hook's script.
    const lapsed = this.#awaited.get(call)?.find((hook) => !this.#holds(hook))
    const { deny } = lapsed
      ? { deny: lapseOf(lapsed) }
      : await this.#fire(
          'after_tool_call',
          { call_id: call.id, ...facts, result: { status, text } },
          facts.tool,
        )
    // A required hook that the task's end cut short has not passed the result either.
    const unchecked =
      this.#controller.signal.aborted &&
      this.#hooksAt('after_tool_call', facts.tool).some(({ required }) => required)
    if (deny === undefined && !unchecked) return result
    const why = deny ?? 'The task ended before a required hook had passed it.'
    const { diff, child, sandbox } = result
    return {
      status: 'denied',
      text: `The call ran, and its result is withheld. ${why}`,
      summary: 'result withheld',
      diff,
      child,
      sandbox,
    }
  }

  /** Puts an ask to the hooks, and then to the user. */
  async ask(request: AskRequest, callId: string): Promise<AskAnswer | null> {
    const { deny } = await this.#fire('ask', { ask: request })
    if (deny === undefined) return this.#session.asks.open(request, callId, this.#controller.signal)
    this.#deniedAsk = { callId, why: deny }
    return { kind: 'refuse', reason: deny }
  }

  /** Resolves once no hook's process is left. */
  async afterTask(outcome: Outcome): Promise<void> {
    const { signal: task } = this.#controller
    await Promise.all(this.#watching.values())
    if (this.#session.tasks.closing) return
    const signal = task.aborted ? AbortSignal.timeout(LAST_WORD_MS) : task
    const facts = {
      outcome: outcome.outcome,
      stopped_by: ('stoppedBy' in outcome && outcome.stoppedBy) || null,
      check: (outcome.outcome === 'completed' && outcome.check) || null,
      summary: describeOutcome(outcome),
      text: this.#answer,
    }
    for (const hook of this.#hooksAt('after_task')) {
      if (!this.#holds(hook)) continue
      for (const wish of await runHook(this.#session, hook, facts, signal)) this.#grant(hook, wish)
    }
  }

  /** Read anew each time: a script that has changed since the last event must not run. */
  #hooksAt(event: HookEvent, tool?: string): LoadedHook[] {
    const { host, log } = this.#session
    const { trust, hooks } = loadoutOf(host.dataDir, siteOf(this.#session), host.settings().settings.hooks)
    const text = this.#trusted && trust && leftOutNotice(trust)
    if (text) log.recordAnyway({ type: 'engine-notice', text })
    this.#trusted = trust?.state === 'trusted'
    return hooks.filter(
      (hook) => hook.event === event && (tool === undefined || !hook.tool || listsTool(hook.tool, tool)),
    )
  }

  /** An earlier hook, or its ask, can take long enough for this one's files to change. */
  #holds({ event, key }: LoadedHook): boolean {
    return this.#hooksAt(event).some((hook) => hook.key === key)
  }

  /** The first hook to deny or stop is the last to run. */
  async #fire(event: HookEvent, facts: object, tool?: string): Promise<{ deny?: string; ask?: string }> {
    const { signal } = this.#controller
    const asks: string[] = []
    for (const [index, hook] of this.#hooksAt(event, tool).entries()) {
      if (signal.aborted) break
      if (index > 0 && !this.#holds(hook)) {
        if (hook.required) return { deny: lapseOf(hook) }
        continue
      }
      const wishes = await runHook(this.#session, hook, facts, signal)
      for (const wish of wishes) this.#grant(hook, wish)
      const deny = wishes.find(({ action }) => action === 'deny')
      if (deny) return { deny: `The hook "${hook.name}" says: ${deny.message}` }
      for (const { message } of wishes.filter(({ action }) => action === 'ask')) {
        const why = `The hook "${hook.name}" asks first: ${message}`
        if (event === 'before_tool_call') asks.push(why)
        else await this.#askToGoOn(hook, why)
      }
    }
    return { ask: asks.join(' ') || undefined }
  }

  async #askToGoOn(hook: LoadedHook, why: string): Promise<void> {
    const answer = await this.ask({ kind: 'approval', tool: 'hook', action: 'go on', why }, randomUUID())
    if (answer?.kind === 'refuse')
      this.#stop(
        hook,
        `It asked whether to go on, and was refused.${answer.reason ? ` ${answer.reason}` : ''}`,
      )
  }

  /** A stop shows as the task's outcome, so it needs no row of its own. */
  #grant(hook: LoadedHook, wish: Wish): void {
    if (wish.action === 'steer') this.#steers.push(wish.message)
    if (wish.action === 'stop') this.#stop(hook, wish.message)
    else this.#record(hook, wish)
  }

  #stop({ name }: LoadedHook, reason: string): void {
    this.#controller.abort(new TaskStop('hook', `Stopped by the hook "${name}": ${reason}`, name))
  }

  #record({ name, event }: Pick<LoadedHook, 'name' | 'event'>, wish: Wish): void {
    this.#session.log.recordAnyway({ type: 'hook-acted', hook: name, on: event, ...wish })
  }
}
