import { FlotillaError } from '../../shared/errors.ts'
import type { Trial } from '../../shared/limit-commands.ts'
import type { DoneCheck } from '../../shared/limits.ts'
import type { Toolbox } from '../kernel/toolbox.ts'
import type { Store } from '../store/store.ts'

/** No model reads this output, so only its length is bounded. */
const OUTPUT = { maxChars: 10_000, maxTokens: 10_000 }

const keyOf = (project: string): string => `trial:${project}`

/** Checks run by hand, one at a time in each project. The last that ran to its end is kept. */
export class Trials {
  readonly #store: Pick<Store, 'recallJson' | 'remember'>
  readonly #publish: (project: string, trial: Trial | null) => void
  readonly #running = new Map<string, { trial: Trial; controller: AbortController }>()

  constructor(
    store: Pick<Store, 'recallJson' | 'remember'>,
    publish: (project: string, trial: Trial | null) => void,
  ) {
    this.#store = store
    this.#publish = publish
  }

  read(project: string): Trial | null {
    return this.#running.get(project)?.trial ?? this.#store.recallJson(keyOf(project))
  }

  /** Resolves once the check has ended. */
  async run(project: string, check: DoneCheck, toolbox: Pick<Toolbox, 'runCheck'>): Promise<void> {
    if (this.#running.has(project))
      throw new FlotillaError('input', 'A check is already being tried in this project. Stop it first.')
    const controller = new AbortController()
    const started: Trial = { command: check.command, at: Date.now(), run: null, output: '' }
    const show = (output: string): void => {
      const trial = { ...started, output }
      this.#running.set(project, { trial, controller })
      this.#publish(project, trial)
    }
    show('')
    const run = await toolbox
      .runCheck(check, { ...OUTPUT, signal: controller.signal, output: show })
      .finally(() => this.#running.delete(project))
    const trial = { ...started, run }
    this.#publish(project, trial)
    if (!controller.signal.aborted) this.#store.remember(keyOf(project), JSON.stringify(trial))
  }

  /** A failed trial is out of date once a session has passed the same check in that folder. */
  passed(project: string, command: string): void {
    const trial = this.read(project)
    if (trial?.command !== command || !trial.run || trial.run.status === 'passed') return
    this.#store.remember(keyOf(project), 'null')
    this.#publish(project, null)
  }

  stop(project: string): void {
    this.#running.get(project)?.controller.abort()
  }

  stopAll(): void {
    for (const { controller } of this.#running.values()) controller.abort()
  }
}
