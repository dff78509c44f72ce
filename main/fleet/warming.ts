import { randomUUID } from 'node:crypto'
import { BUILT_IN_KINDS, DEFAULT_KIND } from '../../shared/kinds.ts'
import type { Frame, Message } from '../../shared/messages.ts'
import type { ModelChoice } from '../../shared/models.ts'
import { systemPrompt } from '../kernel/system-prompt.ts'
import { TOOL_SPECS } from '../tools/built-in.ts'
import { conversationOf } from './conversation-of.ts'
import type { SessionHost } from './host.ts'
import type { Session } from './session.ts'
import { taskSettings } from './task-settings.ts'

/** A draft is saved several times a second, and one warming serves all of that typing. */
const AGAIN_MS = 30_000

/** Loads the model and reads a session's history while the user types, so that the prompt finds both ready. */
export class Warming {
  readonly #host: SessionHost
  #last: { session: Session | null; at: number } | null = null

  constructor(host: SessionHost) {
    this.#host = host
  }

  /** Null is the new-session screen. It never rejects: whatever is wrong, the task will meet it and say so. */
  async typingIn(
    session: Session | null,
    model: ModelChoice | null = session?.log.state.model ?? null,
  ): Promise<void> {
    const at = this.#host.now()
    if (session?.tasks.running || (this.#last?.session === session && at - this.#last.at < AGAIN_MS)) return
    this.#last = { session, at }
    try {
      const { settings: stored, error } = this.#host.settings()
      if (error !== null) return
      const settings = taskSettings(this.#host, stored, model)
      const { frame, messages } = session?.log.state.frameId ? conversationOf(session) : this.#nextSession()
      await this.#host.withEngine(settings, async (engine) =>
        engine.warm?.(session?.id ?? null, { frame, messages, thinking: settings.thinking }),
      )
    } catch {}
  }

  #nextSession(): { frame: Frame; messages: Message[] } {
    const system = systemPrompt(process.platform, {
      project: '',
      overlay: BUILT_IN_KINDS[DEFAULT_KIND] ?? {},
    })
    return {
      frame: {
        id: randomUUID(),
        system,
        tools: [...TOOL_SPECS, ...this.#host.mcp.lastOffered],
        createdAt: this.#host.now(),
      },
      messages: [],
    }
  }
}
