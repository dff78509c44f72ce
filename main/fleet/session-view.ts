/** What a window is given of a session. Opening one costs the same however long it is. */
import { applyToCalls, type CallLog, type CallRecord, NO_CALLS } from '../../shared/calls.ts'
import type { LoggedEvent } from '../../shared/events.ts'
import { applyToFacts, type Facts, NO_FACTS } from '../../shared/facts.ts'
import type { Push } from '../../shared/pushes.ts'
import { applyToTranscript, PAGE_MESSAGES, type TranscriptPage } from '../../shared/transcript.ts'
import { addTokens, NO_TOKENS } from '../../shared/usage.ts'
import type { Session } from './session.ts'

/** Kept from the first time that a session's calls are asked for, since they depend on its whole log. */
const callLogs = new WeakMap<Session, { calls: CallLog; end: number }>()

export function openingPush(session: Session): Extract<Push, { type: 'session' }> {
  const { id, log, host, progress, jobs, childAsks, tools } = session
  const { events, earlier } = host.store.pages.before(id, null, PAGE_MESSAGES)
  return {
    type: 'session',
    session: id,
    state: log.state,
    items: itemsOf([...events, ...log.unstored]),
    earlier,
    facts: factsOf(session),
    progress,
    jobs,
    childAsks,
    tools,
    draft: host.store.draft(id),
  }
}

export function earlierPage({ id, host }: Session, end: number, messages: number): TranscriptPage {
  const { events, earlier } = host.store.pages.before(id, end, messages)
  return { items: itemsOf(events), earlier }
}

/** The end of the transcript, from the item with this key on. Empty if it has no such item. */
export function itemsFrom(session: Session, key: string): TranscriptPage['items'] {
  const pages: TranscriptPage['items'][] = []
  for (let end: number | null = Number.MAX_SAFE_INTEGER; end !== null; ) {
    const { items, earlier } = earlierPage(session, end, PAGE_MESSAGES)
    const index = items.findIndex((item) => item.key === key)
    if (index >= 0) return [items.slice(index), ...pages].flat()
    pages.unshift(items)
    end = earlier
  }
  return []
}

export function callsOf(session: Session): readonly CallRecord[] {
  const known = callLogs.get(session) ?? { calls: NO_CALLS, end: 0 }
  const { events, end } = session.host.store.pages.since(session.id, known.end)
  const calls = events.reduce(applyToCalls, known.calls)
  callLogs.set(session, { calls, end })
  return calls.records
}

function itemsOf(events: LoggedEvent[]): TranscriptPage['items'] {
  return events.reduce<TranscriptPage['items']>(applyToTranscript, [])
}

function factsOf({ id, host, tree }: Session): Facts {
  const childTokens = tree.slice(1).flatMap(({ id: child, log }) => {
    const own = log.state.usage.filter(({ source }) => source !== 'child')
    return own.length > 0 ? [[child, own.reduce(addTokens, NO_TOKENS)] as const] : []
  })
  return {
    ...host.store.pages.latest(id).reduce(applyToFacts, NO_FACTS),
    childTokens: Object.fromEntries(childTokens),
  }
}
