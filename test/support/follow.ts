import type { Fleet } from '../../main/fleet/fleet.ts'
import type { Session } from '../../main/fleet/session.ts'
import type { LoggedEvent, Outcome } from '../../shared/events.ts'
import type { Message, UserMessage } from '../../shared/messages.ts'
import { isRunning } from '../../shared/session-state.ts'

/** Resolves once `holds` does. It is tried now and after everything that the fleet publishes. */
export function until(fleet: Fleet, holds: () => unknown): Promise<void> {
  return new Promise((resolve) => {
    const check = () => {
      if (!holds()) return
      unsubscribe()
      resolve()
    }
    const unsubscribe = fleet.subscribe(check)
    check()
  })
}

/** The outcome of the session's last task, once its queue is empty. */
export async function settled(fleet: Fleet, session: Session): Promise<Outcome> {
  await until(fleet, () => !isRunning(session.log.state) && session.log.state.queue.length === 0)
  return session.log.state.task?.outcome as Outcome
}

export function eventsOf<Type extends LoggedEvent['type']>(session: Session, type: Type) {
  return session.log.events().filter((event): event is LoggedEvent & { type: Type } => event.type === type)
}

export function messagesOf<Role extends Message['role']>(session: Session, role: Role) {
  return eventsOf(session, 'message')
    .map(({ message }) => message)
    .filter((message): message is Extract<Message, { role: Role }> => message.role === role)
}

/** Where a message in the user's role came from. */
export function sourceOf(message: Message | undefined): UserMessage['source'] | undefined {
  return message?.role === 'user' ? message.source : undefined
}
