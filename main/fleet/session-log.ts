import { EventEmitter, once } from 'node:events'
import type { LoggedEvent, SessionEvent } from '../../shared/events.ts'
import { applyToSession } from '../../shared/session-fold.ts'
import type { SessionState } from '../../shared/session-state.ts'
import type { FleetHost } from './host.ts'

type Streamed = Extract<LoggedEvent, { type: 'streamed' }>

/** The most streamed text that a crash can lose. */
const BATCH_MS = 1_000

type LogHost = Pick<FleetHost, 'store' | 'now'>

/** One session's log and the state folded from it. An event is on disk before anyone hears of it. */
export class SessionLog {
  readonly id: string
  readonly #host: LogHost
  readonly #publish: (event: LoggedEvent) => void
  readonly #changes = new EventEmitter()
  #state: SessionState
  /** Streamed text, and what `recordAnyway` could not write. */
  #batch: LoggedEvent[] = []
  #timer: NodeJS.Timeout | null = null
  #erased = false

  constructor(id: string, state: SessionState, host: LogHost, publish: (event: LoggedEvent) => void) {
    this.id = id
    this.#state = state
    this.#host = host
    this.#publish = publish
  }

  get state(): SessionState {
    return this.#state
  }

  /** What waits for the next write. */
  get unstored(): readonly LoggedEvent[] {
    return this.#batch
  }

  /** Stores all the events or none. Streamed text alone is published at once and stored in batches. */
  record(...events: SessionEvent[]): void {
    const logged = this.#stamp(events)
    const [first] = logged
    if (logged.length === 1 && first?.type === 'streamed') this.#hold(first)
    else this.#write(logged)
    this.#announce(logged)
  }

  /**
   * For what must be shown even if the disk refuses it, such as the end of a task. What was refused is
   * written ahead of the next event, or by `flush`. Returns whether the events reached the disk.
   */
  recordAnyway(...events: SessionEvent[]): boolean {
    const logged = this.#stamp(events)
    let stored = true
    try {
      this.#write(logged)
    } catch {
      stored = false
      this.#batch.push(...logged)
      this.#state = logged.reduce(applyToSession, this.#state)
    }
    this.#announce(logged)
    return stored
  }

  /** Writes what waits, if the disk takes it. */
  flush(): void {
    try {
      if (this.#batch.length > 0) this.#write([])
    } catch {
      // The batch is kept, and the next event meets the same failure and reports it.
    }
  }

  /** Resolves at the next event, or when the signal aborts. */
  async changed(signal: AbortSignal): Promise<void> {
    await once(this.#changes, 'change', { signal }).catch(() => undefined)
  }

  /** Whatever still holds the session must not store it again, with its title and its queue. */
  markErased(): void {
    this.#erased = true
  }

  events(): LoggedEvent[] {
    return [...this.#host.store.events(this.id), ...this.#batch]
  }

  #announce(events: LoggedEvent[]): void {
    for (const event of events) this.#publish(event)
    this.#changes.emit('change')
  }

  #stamp(events: SessionEvent[]): LoggedEvent[] {
    const at = this.#host.now()
    return events.map((event) => ({ ...event, at }))
  }

  #hold(event: Streamed): void {
    const last = this.#batch.at(-1)
    const continues =
      last?.type === 'streamed' && last.messageId === event.messageId && last.channel === event.channel
    this.#batch = continues
      ? this.#batch.with(-1, { ...last, text: last.text + event.text })
      : [...this.#batch, event]
    this.#timer ??= setTimeout(() => this.flush(), BATCH_MS)
  }

  #write(events: LoggedEvent[]): void {
    if (this.#timer) clearTimeout(this.#timer)
    this.#timer = null
    const state = events.reduce(applyToSession, this.#state)
    if (!this.#erased) this.#host.store.append(this.id, [...this.#batch, ...events], state)
    this.#batch = []
    this.#state = state
  }
}
