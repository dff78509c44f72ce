import { checkNotApi } from '../../shared/api.ts'
import { FlotillaError } from '../../shared/errors.ts'
import type { LoggedEvent } from '../../shared/events.ts'
import type { NearestCeiling } from '../../shared/limit-commands.ts'
import { type LimitsPatch, NO_LIMITS, utcDay } from '../../shared/limits.ts'
import type { Settings } from '../../shared/settings.ts'
import { type StatusReport, statusReport } from '../../shared/status.ts'
import { TaskStop } from '../kernel/stop.ts'
import type { Bounds, Reservation } from '../kernel/task-context.ts'
import { DeadlineClock, earlierOf, noticeDue, type Timed, watchDeadline } from '../limits/deadline.ts'
import { type Account, MACHINE } from '../limits/spend.ts'
import { modeOf } from './permissions.ts'
import type { Session } from './session.ts'

const deadlinePassed = (): TaskStop => new TaskStop('deadline', 'The task reached its deadline.')

/** The limits in force for a session: its own, its ancestors' and the machine's. */
export class SessionLimits {
  readonly #session: Session
  readonly #clock: DeadlineClock
  #watch: ReturnType<typeof watchDeadline> | null = null

  constructor(session: Session) {
    this.#session = session
    this.#clock = new DeadlineClock(session.host)
    this.#clock.set(session.log.state)
  }

  get deadline(): Timed | null {
    return earlierOf(this.#clock.read(), this.#session.parent?.limits.deadline ?? null)
  }

  set(patch: LimitsPatch): void {
    checkNotApi(this.#session.log.state)
    if (patch.done_check && this.#session.log.state.project === null)
      throw new FlotillaError('input', 'A chat has no project to run a done check in.')
    this.#session.log.record({ type: 'limits-changed', patch })
  }

  /** Gives every deadline that has passed its length again, or lifts it, and goes on with a task that it stopped. */
  renewDeadline(lift: boolean): void {
    const { log, tasks } = this.#session
    for (const { limits, log: owner } of this.#line()) {
      if ((limits.#clock.read()?.leftMs ?? 1) <= 0)
        limits.set({ deadline_secs: lift ? null : owner.state.limits.deadline_secs })
    }
    const outcome = log.state.task?.outcome
    if (outcome && 'stoppedBy' in outcome && outcome.stoppedBy === 'deadline') tasks.resume()
  }

  status(): StatusReport {
    const { host, log } = this.#session
    const { settings } = host.settings()
    const { spent, ceiling } = this.#machine(settings)
    return statusReport(log.state, {
      now: host.now(),
      deadline: this.deadline,
      maxTurns: this.maxTurns(settings),
      machine: ceiling === null ? null : { tokensToday: spent, ceiling },
    })
  }

  /** The command line's for this one task, else the session's, else the app's. The model's reminders get what is left of it. */
  maxTurns(settings: Pick<Settings, 'max_turns'>): number {
    const { tasks, log } = this.#session
    const prompt = tasks.running?.prompt
    const cap = prompt?.settings?.max_turns ?? log.state.limits.max_turns ?? settings.max_turns
    return Math.max(0, cap - (prompt?.reminder?.turnsBefore ?? 0))
  }

  reserve(
    input: number,
    maxOutput: number,
    signal: AbortSignal,
    onWait = (): void => {},
  ): Promise<Reservation> {
    const accounts = (): Account[] => this.#accounts()
    return this.#session.host.spend.reserve({ accounts, input, maxOutput, signal, onWait })
  }

  nearestCeiling(): NearestCeiling | null {
    const [nearest = null] = this.#accounts()
      .flatMap(({ key, ceiling, spent }) =>
        ceiling === null ? [] : { owner: key === MACHINE ? null : key, ceiling, spent },
      )
      .sort((a, b) => a.ceiling - a.spent - (b.ceiling - b.spent))
    return nearest
  }

  /** Aborts the task at the deadline, until the returned function is called. */
  enforce(controller: AbortController): () => void {
    const watch = watchDeadline(
      () => this.deadline,
      () => controller.abort(deadlinePassed()),
    )
    this.#watch = watch
    return () => {
      watch.end()
      this.#watch = null
    }
  }

  bounds(settings: Settings): Bounds {
    const session = this.#session
    const { log } = session
    return {
      maxTurns: () => this.maxTurns(settings),
      // A plan changes nothing, so there is nothing to check or to keep working on.
      finishing: () =>
        modeOf(session.lineage) === 'plan' && log.state.project !== null ? NO_LIMITS : log.state.limits,
      bucket: () => log.state.bucket,
      checkDeadline: () => {
        const { deadline } = this
        if (deadline && deadline.leftMs <= 0) throw deadlinePassed()
        const due =
          deadline &&
          deadline.at !== log.state.deadlineTold &&
          noticeDue(deadline, settings.deadline_notice_secs)
        return due ? deadline : null
      },
    }
  }

  onEvent(event: LoggedEvent): void {
    if (event.type !== 'limits-changed') return
    if (event.patch.deadline_secs !== undefined) this.#clock.set(this.#session.log.state)
    for (const { limits } of this.#session.tree) limits.#watch?.review()
    this.#session.host.spend.review()
  }

  #accounts(): Account[] {
    const { host } = this.#session
    return [
      ...this.#line().map(({ id, log: { state } }) => ({
        key: id,
        ceiling: state.limits.max_tokens,
        spent: state.spent,
      })),
      this.#machine(host.settings().settings),
    ]
  }

  /** The session and its ancestors. */
  #line(): Session[] {
    const { parent } = this.#session
    return [this.#session, ...(parent ? parent.limits.#line() : [])]
  }

  #machine(settings: Settings): Account {
    const ceiling = this.#session.tasks.running?.prompt.settings?.daily_tokens ?? settings.daily_tokens
    const { store, now } = this.#session.host
    return { key: MACHINE, ceiling, spent: ceiling === null ? 0 : store.days.spentOn(utcDay(now())) }
  }
}
