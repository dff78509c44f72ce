/** What the kernel tells the model. A note travels as user text, since many templates refuse a later system message. */

import { attachmentsOf, handleOf } from '../../shared/attachments.ts'
import type { Job, Outcome } from '../../shared/events.ts'
import { type CheckRun, type DoneCheck, instantText } from '../../shared/limits.ts'
import type { Message, ToolResult } from '../../shared/messages.ts'
import { describeOutcome, isClean, wasInterrupted } from '../../shared/outcome.ts'
import type { Untold } from '../../shared/review.ts'
import type { Look } from './toolbox.ts'

export const EMPTY_REPLY_NOTE =
  'Your last reply held no answer and no tool call. Call a tool, or give your answer.'
export const CUT_OFF_NOTE = 'The output limit cut your reply off. Continue from exactly where it stopped.'
export const REPEATED_TEXT_NOTE =
  'Your last reply was cut off because it repeated itself. Call a tool, or give your answer once and briefly.'
export const OVERTHOUGHT_NOTE = 'Your thinking reached its budget. Call a tool, or give your answer.'
export const NO_CHANGE_NOTE = 'No file has been changed yet. If the task needs a change, make it now.'
export const PLAN_NOTE =
  'The next request is in plan mode: files can be read and searched, but writes and commands are denied. Its answer is a plan.'

export const NOT_RUN: ToolResult = {
  status: 'cancelled',
  text: 'The task ended before this call ran.',
  summary: 'not run',
}
export const MAY_HAVE_RUN: ToolResult = {
  status: 'interrupted',
  text: 'The app ended while this call was running. It may have run in whole or in part, and it was not run again.',
  summary: 'may have run',
}

export function cutNote(reason: string): string {
  return `Your last reply was cut off by a hook, which says: ${reason}\nCall a tool, or give your answer another way.`
}

export function repeatedCall(tool: string, refusalsLeft: number): ToolResult {
  const last = refusalsLeft === 1 ? ' One more repeated call stops the task.' : ''
  return {
    status: 'denied',
    text: `Not run: this ${tool} call has given the same result twice, and no file has changed since. That result is above. Take the next step with a different call, or give your answer.${last}`,
    summary: 'repeated',
  }
}

/** Empty when there is nothing to show. */
export function lookNote({ names, whole, shown }: Look): string {
  const listing = names.length > 0 ? [`Files: ${names.join(', ')}${whole ? '' : ' and more'}`] : []
  const texts = shown.map(({ path, text }) => `${path} holds:\n\`\`\`\n${text.trimEnd()}\n\`\`\``)
  return [...listing, ...texts].join('\n')
}

export function deadlineNote({ at, leftMs }: { at: number; leftMs: number }): string {
  return `This task is stopped at its deadline, ${instantText(at)}. Seconds left: ${Math.floor(leftMs / 1000)}.`
}

const BUCKET_ADVICE: Record<number, string> = {
  40: 'Read ranges of files, not whole ones.',
  60: 'Keep calls and replies brief.',
  80: 'Summarise what you have found, and delegate what is left if it is large.',
}

export const isBucketNote = (message: Message): boolean =>
  message.role === 'user' && message.source === 'note' && message.text.startsWith('[The context is ')

export function bucketNote(bucket: number, percent: number): string | null {
  return bucket in BUCKET_ADVICE ? `[The context is ${percent}% full. ${BUCKET_ADVICE[bucket]}]` : null
}

export function checkNote(
  { command, timeout_secs }: DoneCheck,
  { status, exitCode, output }: CheckRun,
): string {
  const ending =
    status === 'timed-out'
      ? `timed out after ${timeout_secs} s`
      : `failed with ${exitCode === null ? 'no exit code' : `exit code ${exitCode}`}`
  return `The task is not done: the check \`${command}\` ${ending}.\n${output.trimEnd() || '(It printed nothing.)'}\nMend the cause, then answer again.`
}

/** Stands in for the result that does not fit, while the model writes its summary. */
export const RESULT_HELD: ToolResult = { status: 'ok', text: 'The result follows after the summary.' }

export function summaryRequest(maxTokens: number): string {
  return `The context is full, and this conversation will be replaced by your summary of it. Answer now with that summary, in at most ${Math.floor(maxTokens / 2)} words: what was asked, what you have done, the facts and file names that you still need, and what is left to do. Call no other tool.`
}

const SUMMARY_HEAD = 'The earlier conversation was compacted to fit the window. In summary:\n'
const ATTACHED_HEAD = '\nAttached by the user:\n'
const CHANGED_HEAD = '\nFiles changed so far: '
const MAX_FILES_NAMED = 12

/** Names the changed files itself, since a small model's summary forgets them. */
export function summaryNote(summary: string, messages: Message[]): string {
  const paths = messages.flatMap((message) => {
    if (message.role === 'tool') return message.diff?.path ?? []
    return message.role === 'user' && message.about === 'summary'
      ? (message.text.split(CHANGED_HEAD)[1]?.split(', ') ?? [])
      : []
  })
  const changed = [...new Set(paths)].slice(-MAX_FILES_NAMED).join(', ')
  const attached = attachedIn(messages).join('\n')
  return SUMMARY_HEAD + summary + (attached && ATTACHED_HEAD + attached) + (changed && CHANGED_HEAD + changed)
}

/** The user's latest attachments, which the tools can still open once their messages have left the window. */
function attachedIn(messages: Message[]): string[] {
  const handles = messages.flatMap((message) => {
    if (message.role !== 'user') return []
    if (message.about !== 'summary') return attachmentsOf(message).map(handleOf)
    return message.text.split(CHANGED_HEAD, 1)[0]?.split(ATTACHED_HEAD)[1]?.split('\n') ?? []
  })
  return [...new Set(handles)].slice(-MAX_FILES_NAMED)
}

export function summaryIn(note: string): string {
  return note.slice(SUMMARY_HEAD.length).split(CHANGED_HEAD, 1)[0]?.split(ATTACHED_HEAD, 1)[0] ?? ''
}

/** Precedes the next prompt after any outcome but `completed`. */
export function outcomeNote(outcome: Outcome, jobs: Job[]): string | null {
  if (outcome.outcome === 'completed') return null
  const running = jobs.map(({ id, command }) => `${id} (${command.slice(0, 80)})`).join(', ')
  return `${whyUnfinished(outcome)} ${running ? `Jobs still running: ${running}.` : 'No jobs are running.'}`
}

function whyUnfinished(outcome: Exclude<Outcome, { outcome: 'completed' }>): string {
  switch (outcome.outcome) {
    case 'cancelled':
      return 'The user stopped the previous task before it finished.'
    case 'stopped':
      return `Flotilla stopped the previous task. ${outcome.reason}`
    case 'failed':
      return `The previous task ${wasInterrupted(outcome) ? 'was interrupted' : 'failed'}. ${outcome.error.message}`
  }
}

/** Precedes the next prompt after files were put back under a conversation that stays. */
export function restoredNote(untold: Untold[]): string | null {
  const paths = [...new Set(untold.flatMap((entry) => entry.paths))]
  if (paths.length === 0) return null
  const more = paths.length > MAX_FILES_NAMED ? ` and ${paths.length - MAX_FILES_NAMED} more` : ''
  return `The user has undone changes to these files, so they are not as you last saw them: ${paths.slice(0, MAX_FILES_NAMED).join(', ')}${more}.`
}

/** The result that a forked child finds for the calls of the reply that forked it. */
export const FORKED: ToolResult = {
  status: 'ok',
  text: 'The conversation was forked here. You are the child, and only the next request is yours.',
  summary: 'forked here',
}

/** What a parent is told of a child's task. */
export function childReport(title: string, outcome: Outcome, answer: string): string {
  const child = `The child working on "${title}"`
  switch (outcome.outcome) {
    case 'completed':
      return `${child} reports:\n${answer}${isClean(outcome) ? '' : `\n[${describeOutcome(outcome)}]`}`
    case 'cancelled':
      return `${child} was stopped by the user before it finished.`
    case 'stopped':
      return `${child} did not finish. ${outcome.reason}`
    case 'failed':
      return `${child} failed. ${outcome.error.message}`
  }
}
