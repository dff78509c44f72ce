import { sortOfError } from '../base/log-text.ts'
import { type Aside, askAside } from './aside.ts'
import type { Fleet } from './fleet.ts'
import type { Session } from './session.ts'
import { taskSettings } from './task-settings.ts'

/** Something small that the model may do for a session after its task, such as a title. */
export interface Chore {
  name: string
  /** Called as soon as a task has ended. Returns whether the model is wanted. */
  afterTask(session: Session): boolean
  /** It may come much later, or again after it has given way, so it checks that it is still needed. */
  run(session: Session, signal: AbortSignal): Promise<void>
}

/**
 * Runs chores one at a time, only while no task wants the model. The one that runs gives way as soon
 * as a task does, and is begun again later. Returns a function that ends it all.
 */
export function startChores(fleet: Fleet, chores: Chore[], log: (text: string) => void): () => Promise<void> {
  const wanted = new Map<string, { chore: Chore; id: string }>()
  let current: { controller: AbortController; done: Promise<void> } | null = null
  let ended = false
  const report = (chore: Chore, error: unknown): void =>
    log(`No ${chore.name} was made: ${sortOfError(error)}`)

  function next(): void {
    if (current !== null || ended || fleet.wantsModel || fleet.paused) return
    for (const [key, { chore, id }] of wanted) {
      const session = fleet.find(id)
      // A task that waits for the user leaves the model free, but its session is not at rest.
      if (session?.tasks.running) continue
      wanted.delete(key)
      if (session === undefined) continue
      const controller = new AbortController()
      const done = chore
        .run(session, controller.signal)
        .catch((error: unknown) => controller.signal.aborted || report(chore, error))
        .then(() => {
          if (controller.signal.aborted) wanted.set(key, { chore, id })
          current = null
          next()
        })
      current = { controller, done }
      return
    }
  }

  function afterTask(id: string): void {
    const session = fleet.find(id)
    if (session === undefined || ended) return
    for (const chore of chores) {
      try {
        if (chore.afterTask(session)) wanted.set(`${chore.name} ${id}`, { chore, id })
      } catch (error) {
        report(chore, error)
      }
    }
  }

  const unsubscribe = fleet.subscribe((push) => {
    if (push.type !== 'event') return
    const { type } = push.event
    if (type === 'task-started' || type === 'ask-closed' || type === 'deleted') current?.controller.abort()
    // Later, since the events that were logged with this one are still being announced.
    if (type === 'task-ended') queueMicrotask(() => afterTask(push.session))
    if (type === 'task-ended' || type === 'ask-opened') queueMicrotask(next)
  })
  const unwatch = fleet.onRedraw(() => (fleet.paused ? current?.controller.abort() : next()))
  const unwatchCalls = fleet.apiCalls.onChange(() =>
    fleet.apiCalls.running ? current?.controller.abort() : next(),
  )
  // What the command line or a crash ended while the app was not running.
  for (const { id } of fleet.sessions()) afterTask(id)
  return async () => {
    ended = true
    unsubscribe()
    unwatch()
    unwatchCalls()
    current?.controller.abort()
    await current?.done
  }
}

/** Asks the session's model, which is never loaded for a chore alone. */
export function askForChore(
  session: Session,
  aside: Aside,
  signal: AbortSignal,
): ReturnType<typeof askAside> {
  const { host, log } = session
  return host.withEngine(
    taskSettings(host, host.settings().settings, log.state.model),
    (engine) => askAside(session, engine, aside, signal),
    { onlyIfLoaded: true },
  )
}
