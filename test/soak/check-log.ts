/** The oracle's half for the database. Each function yields a sentence for each fault. */
import { isDeepStrictEqual } from 'node:util'
import type { SessionRow } from '../../shared/rail.ts'
import { applyToSession } from '../../shared/session-fold.ts'
import { EMPTY_SESSION, isRunning } from '../../shared/session-state.ts'
import { roleOf } from './roles.ts'
import { callsOf, eventsOf, type Stored } from './stored.ts'
import { tagOf, type Witness } from './witness.ts'

/** `startedAt` is when the running app was launched. What began before that must be over. */
export function* checkLog(stored: Stored, witness: Witness, startedAt: number): Generator<string> {
  for (const line of stored.damage) yield `The database is damaged: ${line}`
  yield* checkSessions(stored, startedAt)
  yield* checkPrompts(stored, witness)
  yield* checkMessages(stored, witness)
  yield* checkCalls(stored, startedAt)
  const closed = Map.groupBy(eventsOf(stored, 'ask-closed'), ({ askId }) => askId)
  for (const id of witness.answers)
    if (closed.get(id)?.length !== 1 || !closed.get(id)?.[0]?.answer) yield `The answer to ask ${id} is lost.`
}

/** `marks` were heard before the kill, and `rows` after it. */
export function* checkMarks(
  marks: Witness['marks'],
  rows: ReadonlyMap<string, SessionRow>,
): Generator<string> {
  for (const [id, mark] of marks)
    if (rows.get(id)?.mark !== mark)
      yield `Session ${id} was marked ${mark}, and is now ${rows.get(id)?.mark}.`
}

function* checkSessions({ sessions }: Stored, startedAt: number): Generator<string> {
  for (const { id, state, events } of sessions) {
    const name = `Session ${id} (${state.title})`
    const fold = JSON.parse(JSON.stringify(events.reduce(applyToSession, EMPTY_SESSION)))
    if (!isDeepStrictEqual(fold, state)) yield `${name} has a stored state that is not the fold of its log.`
    if (isRunning(state) && (state.task?.startedAt ?? 0) < startedAt) yield `${name} still runs a dead task.`
    const ends = events.filter((event) => event.type === 'task-ended')
    const starts = events.filter((event) => event.type === 'task-started')
    if (starts.length !== ends.length + Number(isRunning(state)))
      yield `${name} started ${starts.length} tasks and ended ${ends.length}.`
    const failures = ends.flatMap((end) => (end.outcome === 'failed' ? end.error : []))
    for (const { kind, message } of failures)
      if (kind !== 'interrupted' && !(kind === 'engine' && state.model === null))
        yield `${name} failed, and no kill explains it: ${message}`
    if (failures.length > 0 && !roleOf(state)?.watched && state.failure === null)
      yield `${name} failed unseen and has no mark.`
    const parent = sessions.find((other) => other.id === state.parent)
    const reports = parent?.events.filter((event) => event.type === 'child-ended' && event.child === id)
    if (reports && ends.some(({ at }) => at < startedAt) && reports.length !== 1)
      yield `${name} has ended, and its parent has ${reports.length} reports of it.`
  }
}

function* checkPrompts(stored: Stored, witness: Witness): Generator<string> {
  const waiting = stored.sessions.flatMap(({ state }) => state.queue)
  const given = eventsOf(stored, 'message').flatMap(({ message, carried }) =>
    message.role === 'user' && message.source === 'prompt' && !carried ? message : [],
  )
  const byText = Map.groupBy([...waiting, ...given], ({ text }) => text)
  for (const [text, { length }] of byText)
    if (tagOf(text) && length > 1) yield `The prompt "${text}" is there ${length} times.`
  for (const [text, images] of witness.prompts) {
    const [prompt] = byText.get(text) ?? []
    if (!prompt) yield `The prompt "${text}" is lost.`
    else if (!isDeepStrictEqual(prompt.attachments?.map(({ name }) => name) ?? [], images))
      yield `The prompt "${text}" has lost an image.`
  }
}

function* checkMessages(stored: Stored, witness: Witness): Generator<string> {
  const events = eventsOf(stored, 'message')
  const byId = Map.groupBy(
    events.map(({ message }) => message),
    ({ id }) => id,
  )
  for (const [id, message] of witness.shown)
    if (!isDeepStrictEqual(byId.get(id), [message])) yield `The message ${id} is not stored as it was shown.`
  const byText = Map.groupBy(
    events.filter(({ message, carried }) => message.role === 'assistant' && !carried),
    ({ message }) => message.text,
  )
  const results = new Map(callsOf(stored).map(({ reply, results }) => [reply, results[0]?.text]))
  for (const [text, result] of witness.replies) {
    const count = byText.get(text)?.length ?? 0
    if (count !== 1) yield `The reply "${text}" is there ${count} times.`
    else if (result !== undefined && (results.get(text) || '(no output)') !== result)
      yield `The result of ${tagOf(text)} is not stored as the model read it.`
  }
}

function* checkCalls(stored: Stored, startedAt: number): Generator<string> {
  const starts = Map.groupBy(eventsOf(stored, 'tool-started'), ({ callId }) => callId)
  for (const { id, name, reply, at, results } of callsOf(stored)) {
    const call = `The ${name} call ${tagOf(reply)}`
    if (results.length > 1 || (results.length === 0 && at < startedAt))
      yield `${call} has ${results.length} results.`
    if ((starts.get(id)?.length ?? 0) > 1) yield `${call} was started twice.`
    // A write that may have run leaves the file other than the session saw it.
    for (const { status, text, summary } of results)
      if (['invalid', 'error', 'denied'].includes(status) && summary !== 'changed since it was read')
        yield `${call} did not work: ${text}`
  }
}
