/** How the generic profile keeps a small model on its task: what it repeats, and what the grammar withholds. */

import { namesTable } from '../../../shared/documents.ts'
import { isPrompt, type Message, type ToolMessage } from '../../../shared/messages.ts'
import { isBucketNote, REPEATED_TEXT_NOTE } from '../../kernel/notes.ts'
import { ADD } from './generic-calls.ts'

/** A longer request would cost more to repeat than it helps. */
const MAX_REPEATED_CHARS = 400
/** Up to this size a file is better written out again: a small model can do that, but seldom an exact edit. */
const MAX_REWRITTEN_CHARS = 1200
const ASKS_TO_ADD = /\b(add|append)/i
/** Such a request spells the edit out, and an edit leaves the rest of the file exactly as it is. */
const ASKS_TO_REPLACE = /\b(change|replace)\b[^.\n]{1,120}\b(to|with)\b/i
/** It would otherwise write the fact into a file. */
const ASKS_TO_REMEMBER = /^\s*(please,? )?(remember|forget)(:| that\b)/i
const SPEAKS_OF_MEMORY = /\b(remember|forget|recall|memori[sz]e|memories|(your|to|in|from) memory)\b/i
const LOOKING = ['read', 'search', 'query']
const SENDS_TO_EDIT = /^Nothing was written.* Use edit /
const NAMES_JOB = /\bjob(s still running:)? \d/i
const CHANGING = ['edit', 'write']
/** After so many failures in a task, the model may say that it cannot be done. */
const MAX_RETRIES = 3

const isResult = (message: Message): message is ToolMessage => message.role === 'tool'
const hasChanged = ({ diff }: ToolMessage): boolean =>
  !!diff && (diff.created || diff.added + diff.removed > 0)
const changedNothing = (result: ToolMessage): boolean => result.diff !== undefined && !hasChanged(result)
const wasCut = ({ role, text }: Message): boolean => role === 'user' && text === REPEATED_TEXT_NOTE
const hasFailed = ({ status }: ToolMessage): boolean => status === 'error' || status === 'invalid'

/** The results since the model was last given work, by a prompt or by a failed check. */
function resultsOfWork(messages: Message[]): ToolMessage[] {
  const start = messages.findLastIndex(
    (message) => isPrompt(message) || (message.role === 'user' && message.about === 'check'),
  )
  return messages.slice(start + 1).filter(isResult)
}

/**
 * A small model acts on the last thing that it has read, so the request comes again after whatever
 * leaves it to be done. After a change or a command that worked, that would make it do the work twice.
 */
export function reminderAfter(message: Message, earlier: Message[]): string | null {
  const previous = earlier.at(-1)
  if (previous && isBucketNote(message)) return reminderAfter(previous, earlier.slice(0, -1))
  const open = isResult(message)
    ? hasFailed(message) ||
      (message.status === 'ok' && LOOKING.includes(message.name)) ||
      (changedNothing(message) && !resultsOfWork(earlier).some(hasChanged))
    : message.role === 'user' &&
      (!!message.reading || wasCut(message) || ['look', 'check', 'claim'].includes(message.about ?? ''))
  const request = open ? earlier.findLast(isPrompt)?.text : undefined
  return request && request.length <= MAX_REPEATED_CHARS ? `Task: ${request}` : null
}

/** Tools that would only lead a small model astray until the conversation gives it a use for them. */
const OCCASIONS: [string, (messages: Message[], request: string) => boolean][] = [
  ['job', (messages) => messages.some(({ text }) => NAMES_JOB.test(text))],
  ['look', (messages) => messages.some((message) => 'reading' in message)],
  ['query', (messages) => messages.some(namesTable)],
  [
    'memory',
    (messages, request) =>
      SPEAKS_OF_MEMORY.test(request) ||
      (!request.startsWith('/') &&
        messages.some((message) => message.role === 'user' && message.standing === 'memory')),
  ],
]

/** The tools that the next reply may not call, `answer` among them. */
export function withheld(messages: Message[], offered: string[]): string[] {
  const request = messages.findLast(isPrompt)?.text ?? ''
  if (ASKS_TO_REMEMBER.test(request) && offered.includes('memory') && resultsOfWork(messages).length === 0)
    return [...offered.filter((name) => name !== 'memory'), ADD.name, 'answer']
  const canRewrite = offered.includes('write') && offered.includes('read') && !messages.some(showsLongFile)
  const replaces = ASKS_TO_REPLACE.test(request) && offered.includes('edit')
  const mustEdit =
    offered.includes('edit') && resultsOfWork(messages).some(({ text }) => SENDS_TO_EDIT.test(text))
  const rewrites = canRewrite && !replaces && !mustEdit
  const editsFirst = replaces
    ? resultsOfWork(messages).length === 0
    : SENDS_TO_EDIT.test(messages.at(-1)?.text ?? '') && mustEdit
  // Asked to change a line, it would otherwise add the new one below the old.
  const adding = ASKS_TO_ADD.test(request)
  const idle = OCCASIONS.filter(([name, arises]) => offered.includes(name) && !arises(messages, request))
  return [
    ...idle.map(([name]) => name),
    ...(rewrites ? ['edit'] : []),
    ...(editsFirst ? ['write'] : []),
    ...(adding ? [] : [ADD.name]),
    ...afterLast(messages),
  ]
}

/** Whether the message may hold a long file, a part of one, or a summary in its place. */
function showsLongFile(message: Message): boolean {
  if (message.role === 'assistant') return JSON.stringify(message.calls).length > MAX_REWRITTEN_CHARS
  const long = message.text.length > MAX_REWRITTEN_CHARS
  if (message.role === 'user') return (long && !message.given) || message.about === 'summary'
  if (message.name === 'search') return /^.+:\d+:/m.test(message.text)
  return long || /\[This is lines? /.test(message.text)
}

function wasReadBefore(hash: string, messages: Message[]): boolean {
  return messages.filter((message) => message.role === 'user' && message.reading?.hash === hash).length > 1
}

function afterLast(messages: Message[]): string[] {
  const last = messages.findLast((message) => !isBucketNote(message))
  // What runs away is a command line that tries to do a file's rewriting.
  if (last && wasCut(last)) return ['shell']
  if (last?.role === 'user' && last.reading)
    return wasReadBefore(last.reading.hash, messages) ? ['read', 'look'] : []
  if (last?.role === 'user') return last.about === 'check' || last.about === 'claim' ? ['answer'] : []
  if (last?.role !== 'tool') return []
  const [before, latest] = messages
    .slice(messages.findLastIndex(isPrompt) + 1)
    .flatMap((message) => (message.role === 'assistant' ? message.calls : []))
    .slice(-2)
    .map((call) => JSON.stringify([call.name, call.arguments]))
  // A greedy model that has made a call twice, or to no effect, makes it for ever if it can.
  const stuck =
    changedNothing(last) ||
    ((last.name !== 'job' || hasFailed(last)) && latest !== undefined && latest === before)
  const results = resultsOfWork(messages)
  const misses = results.filter(
    (result) => CHANGING.includes(result.name) && (hasFailed(result) || changedNothing(result)),
  )
  // Its answer would claim the change that has just failed.
  const unfinished = misses.at(-1) === last && misses.length <= MAX_RETRIES && !results.some(hasChanged)
  return [
    ...(stuck ? [last.name, ...(last.name === 'write' ? [ADD.name] : [])] : []),
    ...(unfinished ? ['answer'] : []),
  ]
}
