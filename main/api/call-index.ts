import type { ApiOrigin } from '../../shared/api.ts'
import type { ApiCall } from '../store/api-records.ts'

export interface IndexedSession {
  session_id: string
  /** Null for a session that is not known. */
  source: ApiOrigin['source'] | null
  calls: ApiCall[]
}

export const INDEX_LIMITS = { sessions: 256, calls: 64, prompts: 64 }

/** Which calls belong together. It holds the sessions that were last used, and the last calls of each. */
export class CallIndex {
  readonly #limits: typeof INDEX_LIMITS
  /** The least recently used first. */
  readonly #sessions = new Map<string, IndexedSession>()
  /** Oldest first. */
  readonly #prompts: { prompt: string; session: IndexedSession }[] = []

  constructor(limits = INDEX_LIMITS) {
    this.#limits = limits
  }

  /** The session of the newest remembered prompt that is among `prefixes`. */
  infer(prefixes: string[]): string | null {
    const wanted = new Set(prefixes)
    const found = this.#prompts.findLast(
      ({ prompt, session }) => wanted.has(prompt) && this.#sessions.get(session.session_id) === session,
    )
    return found?.session.session_id ?? null
  }

  /** Returns the session that had to be forgotten for it, if any. */
  add({ name, source }: ApiOrigin, prompt: string, call: ApiCall): string | null {
    const session = this.#refresh(name) ?? { session_id: name, source, calls: [] }
    this.#sessions.set(name, session)
    if (session.calls.push(call) > this.#limits.calls) session.calls.shift()
    if (this.#prompts.push({ prompt, session }) > this.#limits.prompts) this.#prompts.shift()
    const [oldest] = this.#sessions.keys()
    if (oldest === undefined || this.#sessions.size <= this.#limits.sessions) return null
    this.forget(oldest)
    return oldest
  }

  /** Gives a call the figures that it ended with. */
  settle(name: string, call: ApiCall): void {
    const known = this.#sessions.get(name)?.calls.findLast(({ call_id }) => call_id === call.call_id)
    if (known) Object.assign(known, call)
  }

  read(name: string): IndexedSession {
    return this.#refresh(name) ?? { session_id: name, source: null, calls: [] }
  }

  /** The most recently used first. A listing refreshes nothing. */
  list(): IndexedSession[] {
    return [...this.#sessions.values()].reverse()
  }

  forget(name: string): void {
    this.#sessions.delete(name)
  }

  #refresh(name: string): IndexedSession | undefined {
    const session = this.#sessions.get(name)
    if (session && this.#sessions.delete(name)) this.#sessions.set(name, session)
    return session
  }
}
