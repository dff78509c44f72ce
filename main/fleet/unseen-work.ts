/** What a session has done since the user last saw it, read from its log. */
import { type LoggedEvent, type Outcome, payloadOf, type Stop } from '../../shared/events.ts'
import type { Message } from '../../shared/messages.ts'
import { isClean, wasInterrupted } from '../../shared/outcome.ts'
import { counted } from '../../shared/wording.ts'
import type { Session } from './session.ts'

export interface Work {
  outcome: Outcome
  /** The last task's. */
  messages: Message[]
  /** How the unseen tasks before it ended. */
  earlier: Outcome[]
  /** Of all these tasks and their children. */
  changed: string[]
  /** The file history has missed some changes. */
  unrecorded: boolean
  commands: number
}

const MAX_FILES_NAMED = 4
const STOPS: Partial<Record<Stop['stoppedBy'], string>> = {
  deadline: 'its deadline',
  max_turns: 'its turn cap',
  spend: 'a spend ceiling',
  loop: 'the guard against loops',
  hook: 'a hook',
}

const messagesIn = (events: LoggedEvent[]): Message[] =>
  events.flatMap((event) => (event.type === 'message' && !event.carried ? event.message : []))

/** Null when there is none but compactions. */
export function unseenWork(session: Session): Work | null {
  let tasks: { events: LoggedEvent[]; outcome: Outcome }[] = []
  let open: LoggedEvent[] = []
  for (const event of session.log.events()) {
    if (event.type === 'seen' || event.type === 'fresh-start') tasks = []
    if (event.type === 'task-started') open = []
    open.push(event)
    if (
      event.type === 'task-ended' &&
      messagesIn(open).some((m) => m.role === 'user' && m.source === 'prompt')
    )
      tasks.push({ events: [...open], outcome: payloadOf(event) })
  }
  const last = tasks.at(-1)
  if (last === undefined) return null
  const own = tasks.flatMap(({ events }) => events)
  const started = new Set(own.flatMap((event) => (event.type === 'child-started' ? event.child : [])))
  const theirs = session.children.sessions
    .filter(({ id }) => started.has(id))
    .flatMap(({ tree }) => tree.flatMap(({ log }) => fromFirstTask(log.events())))
  const results = messagesIn([...own, ...theirs]).filter((message) => message.role === 'tool')
  const ran = new Set(
    [...own, ...theirs].flatMap((event) => (event.type === 'tool-started' ? event.callId : [])),
  )
  const recorded = [...own, ...theirs].filter((event) => event.type === 'files-changed')
  const changes = recorded.flatMap((event) => event.changes).filter(({ unsure }) => !unsure)
  return {
    outcome: last.outcome,
    messages: messagesIn(last.events),
    earlier: tasks.slice(0, -1).map(({ outcome }) => outcome),
    changed: [...new Set(changes.map(({ path }) => path))],
    unrecorded: recorded.some(({ gap }) => gap !== undefined),
    commands: results.filter(({ name, callId }) => name === 'shell' && ran.has(callId)).length,
  }
}

/** A forked child's log begins with a copy of its parent's conversation. */
function fromFirstTask(events: LoggedEvent[]): LoggedEvent[] {
  const start = events.findIndex(({ type }) => type === 'task-started')
  return start < 0 ? [] : events.slice(start)
}

/** Two sentences that no model has a say in. */
export function factsOf({ outcome, earlier, changed, unrecorded, commands }: Work): string {
  const subject = earlier.length === 0 ? 'The task' : `The last of ${earlier.length + 1} tasks`
  const unclean = earlier.filter((before) => !isClean(before)).length
  const before = unclean > 0 ? `; ${unclean} before it failed or stopped short` : ''
  const ran = commands > 0 ? `, and ran ${counted(commands, 'command')}` : ''
  const gap = unrecorded ? '; some changes were not recorded' : ''
  return `${subject} ${endingOf(outcome)}${before}. The agent changed ${filesOf(changed)}${ran}${gap}.`
}

function endingOf(outcome: Outcome): string {
  const limit = (stop: Stop['stoppedBy']): string => STOPS[stop] ?? 'a guard'
  switch (outcome.outcome) {
    case 'completed': {
      const { check, stoppedBy } = outcome
      const ended = stoppedBy ? `gave an answer before ${limit(stoppedBy)} stopped it` : 'completed'
      if (!check) return `${ended}, with no check of the result`
      if (check.met) return `${ended}, and its check passed`
      return `${stoppedBy ? ended : 'ended'}, and its check ${check.runs > 0 ? 'is failing' : 'did not run'}`
    }
    case 'stopped':
      return `was stopped by ${limit(outcome.stoppedBy)} before it was done`
    case 'failed':
      return `${wasInterrupted(outcome) ? 'was interrupted' : 'failed'} before it was done`
    case 'cancelled':
      return 'was stopped by you'
  }
}

function filesOf(paths: string[]): string {
  if (paths.length === 0) return 'no files'
  const named = paths.length > MAX_FILES_NAMED ? paths.slice(0, MAX_FILES_NAMED - 1) : paths
  const rest = paths.length > named.length ? [counted(paths.length - named.length, 'more file')] : []
  return new Intl.ListFormat('en-GB').format([...named, ...rest])
}
