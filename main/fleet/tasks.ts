import { randomUUID } from 'node:crypto'
import { checkNotApi } from '../../shared/api.ts'
import { FlotillaError } from '../../shared/errors.ts'
import type { Outcome, Prompt, SessionEvent } from '../../shared/events.ts'
import { isClean } from '../../shared/outcome.ts'
import { isRunning } from '../../shared/session-state.ts'
import { conversationOf } from './conversation-of.ts'
import { checkRoom, isQueueHeld } from './queue.ts'
import { APP_DIED, APP_QUIT, mendConversation, payOpenCall } from './recovery.ts'
import { runPrompt } from './run-prompt.ts'
import type { Session } from './session.ts'

export interface SendOptions extends Omit<Prompt, 'promptId' | 'text'> {
  /** Goes to the head of the queue. */
  first?: boolean
  /** Events to store in one transaction with the prompt. */
  before?: SessionEvent[]
  /** An endpoint's key for this task. It is never stored. */
  apiKey?: string
}

export interface RunningTask {
  prompt: Prompt
  apiKey: string | undefined
  controller: AbortController
}

export function checkPrompt(text: string, attachments: Prompt['attachments']): void {
  if (text.trim() === '' && !attachments?.length) throw new FlotillaError('input', 'The prompt is empty.')
}

/** A session's prompt queue. It runs one task at a time, in order. */
export class Tasks {
  /** A prompt is accepted and about to start. */
  starting = false
  running: RunningTask | null = null
  /** Whether the last task ran on the session's own model. */
  lastOnOwnModel = false
  readonly #session: Session
  readonly #apiKeys = new Map<string, string>()
  #done: Promise<void> = Promise.resolve()
  #lastApiKey: string | undefined
  #halts = 0
  #closing = false
  /** The queue waits for the disk. */
  #stalled = false

  constructor(session: Session) {
    this.#session = session
  }

  get closing(): boolean {
    return this.#closing
  }

  /** Whether a prompt sent now would start at once, and go before none. */
  get idle(): boolean {
    return (
      this.running === null &&
      this.#halts === 0 &&
      !this.#closing &&
      this.#session.log.state.queue.length === 0
    )
  }

  /** Stores the prompt, starts it if nothing runs, and returns its id. */
  send(text: string, { before = [], apiKey, ...options }: SendOptions = {}): string {
    checkNotApi(this.#session.log.state)
    checkPrompt(text, options.attachments)
    if (this.#closing) throw new FlotillaError('input', 'Flotilla is quitting, so the prompt was not sent.')
    if (this.#session.deleted)
      throw new FlotillaError('input', 'The session has been deleted, so the prompt was not sent.')
    // Resume must work on a queue that is full and waiting.
    if (!options.first || this.running !== null) checkRoom(this.#session.log.state.queue, text)
    const promptId = randomUUID()
    if (apiKey !== undefined) this.#apiKeys.set(promptId, apiKey)
    this.starting = true
    try {
      this.#session.log.record(...before, { type: 'prompt-queued', promptId, text, ...options })
      this.startNext()
    } finally {
      this.starting = false
    }
    this.#session.host.store.health.retry()
    return promptId
  }

  /** Takes a call of the local API for the running task, so that Stop, Delete and Quit end it. */
  attend(controller: AbortController, outcome: Promise<Outcome>): Promise<void> {
    this.running = { prompt: { promptId: '', text: '' }, apiKey: undefined, controller }
    this.#done = outcome.then((ended) => this.#finish(ended))
    return this.#done
  }

  cancel(promptId: string): void {
    this.#checkQueued(promptId)
    this.#apiKeys.delete(promptId)
    this.#session.log.record({ type: 'prompt-cancelled', promptId })
  }

  steer(promptId: string): void {
    this.#checkQueued(promptId)
    this.#session.log.record({ type: 'prompt-steered', promptId })
  }

  resume(): void {
    const outcome = this.#session.log.state.task?.outcome
    if (!outcome || isClean(outcome)) throw new FlotillaError('input', 'There is no task to resume.')
    this.sendAgain('Continue.', { follows: true })
  }

  compact(): void {
    if (this.#session.log.state.headId === null)
      throw new FlotillaError('input', 'There is no conversation to compact.')
    this.sendAgain('Compact the conversation', { compact: true })
  }

  /** Starts a task before all that is queued, on the model and with the limits of the last one. */
  sendAgain(
    text: string,
    options: Pick<SendOptions, 'before' | 'follows' | 'compact' | 'attachments'>,
  ): void {
    const settings = this.#session.log.state.task?.settings
    this.send(text, { first: true, steer: true, ...options, settings, apiKey: this.#lastApiKey })
  }

  /** The last task's key is for its own server, not for the one that the user has chosen since. */
  forgetKey(): void {
    this.#lastApiKey = undefined
  }

  /** Stops the running task, and all the work of the descendants. */
  stop(): void {
    for (const { tasks } of this.#session.tree) {
      tasks.running?.controller.abort()
      if (tasks !== this) tasks.#discardQueue()
    }
  }

  /** Stops the whole tree, and resolves once it is at rest. Queued prompts are discarded, unless this session keeps its own. */
  async halt({ keepQueue = false } = {}): Promise<void> {
    const { tree } = this.#session
    this.#halts += 1
    try {
      // A prompt can reach a child during the wait.
      do {
        if (!keepQueue) this.#discardQueue()
        this.stop()
        await Promise.all(tree.map(({ tasks }) => tasks.#done))
      } while (tree.some(({ tasks }) => tasks.running !== null))
    } finally {
      this.#halts -= 1
    }
  }

  /** For quitting: the task is interrupted, and the queue is kept for the next start. */
  async close(): Promise<void> {
    this.#closing = true
    this.running?.controller.abort()
    await this.#done
  }

  /** Ends a task that the last owner left running. */
  recover(): void {
    const { log } = this.#session
    try {
      payOpenCall(log)
      if (isRunning(log.state)) {
        this.#session.children.claimLast()
        mendConversation(log, conversationOf(this.#session))
      }
    } catch (error) {
      // A full disk or a damaged log costs this session's mending, which its next task makes up for.
      this.#session.host.store.health.explain(error)
    }
    if (isRunning(log.state)) log.recordAnyway(this.#endOf({ outcome: 'failed', error: APP_DIED }))
  }

  /** The disk takes writes again. */
  catchUp(): void {
    this.#session.log.flush()
    if (this.#stalled && !isQueueHeld(this.#session.log.state)) this.startNext()
  }

  startNext(): void {
    const { queue } = this.#session.log.state
    const prompt = queue.find(({ steer }) => steer) ?? queue[0]
    if (prompt === undefined || this.running !== null || this.#halts > 0 || this.#closing) return
    this.#stalled = false
    this.#lastApiKey = this.#apiKeys.get(prompt.promptId)
    this.running = { prompt, apiKey: this.#lastApiKey, controller: new AbortController() }
    this.#apiKeys.delete(prompt.promptId)
    const { model, endpoint, context } = prompt.settings ?? {}
    this.lastOnOwnModel = [model, endpoint, context].every((value) => value === undefined)
    this.#done = runPrompt(this.#session, this.running).then((outcome) => this.#finish(outcome))
  }

  #finish(ended: Outcome): void {
    const session = this.#session
    const outcome: Outcome =
      this.#closing && ended.outcome === 'cancelled' ? { outcome: 'failed', error: APP_QUIT } : ended
    const started = isRunning(session.log.state)
    const seen: SessionEvent[] = session.shown && !this.#closing ? [{ type: 'seen' }] : []
    this.running = null
    const stored = session.log.recordAnyway(this.#endOf(outcome), ...seen)
    session.setProgress(null)
    const refused = outcome.outcome === 'failed' && outcome.error.kind === 'store'
    // Every prompt of the queue would fail in the same way.
    this.#stalled = !stored || !started || (refused && session.host.store.health.refusal !== null)
    if (!this.#stalled && !isQueueHeld(session.log.state)) this.startNext()
  }

  #endOf(outcome: Outcome): SessionEvent {
    const compaction = this.#session.log.state.task?.displaced !== undefined
    return { type: 'task-ended', ...outcome, ...(compaction && { compaction }) }
  }

  #discardQueue(): void {
    const { log } = this.#session
    for (const { promptId } of log.state.queue)
      log.recordAnyway({ type: 'prompt-cancelled', promptId, discarded: true })
    this.#apiKeys.clear()
  }

  #checkQueued(promptId: string): void {
    if (!this.#session.log.state.queue.some((prompt) => prompt.promptId === promptId)) {
      throw new FlotillaError('input', 'That prompt has already started.')
    }
  }
}
