import { randomUUID } from 'node:crypto'
import type { AskAnswer, AskRequest } from '../../shared/asks.ts'
import { FlotillaError } from '../../shared/errors.ts'
import type { SessionLog } from './session-log.ts'

/** What a session waits on the user for. Calls run one by one, so at most one ask is open. */
export class Asks {
  readonly #log: SessionLog
  #settle: ((answer: AskAnswer | null) => void) | null = null

  constructor(log: SessionLog) {
    this.#log = log
  }

  /** Resolves with null when the signal aborts first. */
  async open(request: AskRequest, callId: string, signal: AbortSignal): Promise<AskAnswer | null> {
    if (signal.aborted) return null
    const ask = { ...request, id: randomUUID(), callId }
    const { promise, resolve } = Promise.withResolvers<AskAnswer | null>()
    const abort = (): void => resolve(null)
    this.#settle = resolve
    signal.addEventListener('abort', abort)
    try {
      this.#log.record({ type: 'ask-opened', ask })
      const answer = await promise
      this.#log.record({ type: 'ask-closed', askId: ask.id, answer })
      return answer
    } finally {
      this.#settle = null
      signal.removeEventListener('abort', abort)
    }
  }

  answer(askId: string, answer: AskAnswer): void {
    const { ask } = this.#log.state
    if (ask?.id !== askId || this.#settle === null)
      throw new FlotillaError('input', 'That ask is no longer open.')
    if (answer.kind === (ask.kind === 'approval' ? 'reply' : 'allow')) {
      throw new FlotillaError('input', `"${answer.kind}" is no answer to this ${ask.kind}.`)
    }
    if (answer.kind === 'allow' && answer.scope && ask.kind === 'approval' && !ask.grant)
      throw new FlotillaError('input', 'This call can only be allowed once.')
    this.#settle(answer)
  }
}
