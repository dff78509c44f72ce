import { randomUUID } from 'node:crypto'
import type { Outcome, Stop } from '../../shared/events.ts'
import type { DoneCheck } from '../../shared/limits.ts'
import { checkNote } from './notes.ts'
import type { TaskContext } from './task-context.ts'
import type { ResultLimit } from './toolbox.ts'

/** What happens each time the model answers: reports are awaited, then keep working, then the done check. */
export class Finishing {
  readonly #context: TaskContext
  #answered = false
  #keptWorking = 0
  #runs = 0
  #met = false

  constructor(context: TaskContext) {
    this.#context = context
  }

  /** Resolves with whether the task is over. If it is not, the conversation has what the model needs next. */
  async settle(limit: ResultLimit): Promise<boolean> {
    const { inbox, bounds, conversation, signal } = this.#context
    if (await inbox.awaitOwed()) return false
    signal.throwIfAborted()
    const { keep_working: keep, done_check: check } = bounds.finishing()
    this.#answered = true
    if (keep && this.#keptWorking < keep.limit) {
      this.#keptWorking += 1
      conversation.addWith({ type: 'reopened', by: 'keep-working' }, [
        { source: 'note', about: 'keep-working', text: keep.message },
      ])
      return false
    }
    return check === null || this.#check(check, limit)
  }

  completed(): Outcome & { outcome: 'completed' } {
    const checked = this.#runs > 0 || this.#context.bounds.finishing().done_check !== null
    return { outcome: 'completed', ...(checked && { check: { met: this.#met, runs: this.#runs } }) }
  }

  /** An answer that has been given stands. */
  stopped(stop: Stop): Outcome {
    return this.#answered ? { ...this.completed(), ...stop } : { outcome: 'stopped', ...stop }
  }

  async #check(check: DoneCheck, limit: ResultLimit): Promise<boolean> {
    const { toolbox, conversation, signal, record, progress, unpaused } = this.#context
    await unpaused()
    signal.throwIfAborted()
    const checkId = randomUUID()
    record({ type: 'check-started', checkId, command: check.command })
    progress({ phase: 'check', output: '' })
    this.#runs += 1
    const run = await toolbox.runCheck(check, {
      ...limit,
      signal,
      output: (output) => progress({ phase: 'check', output }),
    })
    record({ type: 'check-ended', checkId, ...run })
    progress(null)
    this.#met = run.status === 'passed'
    if (this.#met) return true
    signal.throwIfAborted()
    if (this.#runs > check.limit) return true
    conversation.addWith({ type: 'reopened', by: 'check' }, [
      { source: 'note', about: 'check', text: checkNote(check, run) },
    ])
    return false
  }
}
