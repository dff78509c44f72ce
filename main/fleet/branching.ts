/** The ways to go on from somewhere other than a conversation's end: fork, edit, retry and fresh start. */

import { randomUUID } from 'node:crypto'
import { checkNotApi } from '../../shared/api.ts'
import { FlotillaError } from '../../shared/errors.ts'
import type { LoggedEvent, SessionEvent } from '../../shared/events.ts'
import type { Message, ToolResult, UserMessage } from '../../shared/messages.ts'
import { isPrompt } from '../../shared/messages.ts'
import { applyToSession } from '../../shared/session-fold.ts'
import { EMPTY_SESSION } from '../../shared/session-state.ts'
import { shownMessages } from '../../shared/shown-messages.ts'
import { restorePending } from '../images/pending.ts'
import type { Conversation } from '../kernel/conversation.ts'
import { PLAN_NOTE } from '../kernel/notes.ts'
import { choicesOf } from './briefing.ts'
import { conversationOf } from './conversation-of.ts'
import type { Session } from './session.ts'
import { forkWorktree, ownerOf, planWorktree } from './session-worktree.ts'
import { checkPrompt } from './tasks.ts'
import { notesAfter } from './user-notes.ts'

type Source = Pick<Conversation, 'frame' | 'messages'>

const STILL_RUNNING: ToolResult = {
  status: 'interrupted',
  text: 'The conversation was forked before this call had a result. It may have run.',
  summary: 'may have run',
}

/**
 * Gives a new session a copy of a conversation with the same token ids, so that either can be deleted
 * without the other. `created` are the session's first events. Calls that have no result get `unanswered`.
 */
export function copyConversation(
  source: Source,
  target: Session,
  created: SessionEvent[],
  unanswered: ToolResult,
): void {
  const frame = { ...source.frame, id: randomUUID() }
  const copies = new Map<string, string>()
  let parentId: string | null = null
  const messages = source.messages.map((original): SessionEvent => {
    const event = {
      type: 'message',
      message: { ...original, id: randomUUID() },
      frameId: frame.id,
      parentId,
    } as const
    parentId = event.message.id
    copies.set(original.id, parentId)
    return event
  })
  target.log.record(...created, { type: 'frame-started', frame }, ...messages)
  target.host.store.copyLedger(source.frame.id, frame.id, copies)
  const last = source.messages.at(-1)
  // Also those that a compaction has left behind, which its summary still names.
  if (last) target.host.store.references.copy(target.id, last.id)
  const copy = conversationOf(target)
  for (const call of copy.openCalls()) copy.addResult(call, unanswered)
}

/** Makes `target` a fork of `source` at a message, or at its end. */
export function forkInto(target: Session, source: Session, messageId?: string): void {
  checkNotApi(source.log.state)
  const { project, kind, overlay, scratch, title, toolsOff, model, limits } = source.log.state
  const { frame, messages } =
    messageId === undefined ? conversationOf(source) : branchThrough(source, source.log.events(), messageId)
  const prompt = messageId !== undefined && messages.at(-1)
  const reworded = prompt && isPrompt(prompt)
  const created: SessionEvent[] = [
    { type: 'session-created', project, mode: source.row.mode, kind, overlay, parent: null, scratch },
    { type: 'titled', title: `${title.replace(/ \(fork\)$/, '')} (fork)`, by: 'user' },
    { type: 'tools-changed', off: toolsOff },
  ]
  const memories = choicesOf(source)
  if (Object.keys(memories).length > 0) created.push({ type: 'memories-chosen', memories })
  if (model) created.push({ type: 'model-changed', model })
  if (Object.values(limits).some(Boolean)) created.push({ type: 'limits-changed', patch: limits })
  const owner = ownerOf(source)
  const repository = owner?.log.state.worktree?.repository
  if (repository) created.push(planWorktree(target, repository, title))
  const kept = reworded ? messages.slice(0, startOfPrompt(messages, messages.length - 1)) : messages
  copyConversation({ frame, messages: kept }, target, created, STILL_RUNNING)
  if (owner) forkWorktree(target, owner)
  if (!reworded) return
  target.host.store.saveDraft(target.id, prompt.text)
  restorePending(target.host.images, target.id, prompt.attachments)
}

/** Goes on from an earlier prompt with other words. Null stands for the last prompt, and for its own words. */
export async function editPrompt(
  session: Session,
  messageId: string | null,
  text: string | null,
): Promise<void> {
  const prompt = findPrompt(session, messageId)
  checkPrompt(text ?? prompt.text, prompt.attachments)
  await session.tasks.halt({ keepQueue: true })
  const events = session.log.events()
  session.tasks.sendAgain(text ?? prompt.text, {
    before: [rewindTo(session, prompt.id, events), ...notesAfter(events, prompt.id)],
    follows: prompt.follows,
    attachments: prompt.attachments,
  })
}

/** A prompt of the current conversation, also from before a compaction. Null stands for the last. */
export function findPrompt({ log }: Session, messageId: string | null, verb = 'retry'): UserMessage {
  checkNotApi(log.state)
  const events = log.events()
  const current = events.slice(events.findLastIndex(({ type }) => type === 'fresh-start') + 1)
  const prompts = shownMessages(current).map(({ message }) => message)
  const prompt = prompts.filter(isPrompt).findLast(({ id }) => (messageId ?? id) === id)
  if (prompt !== undefined) return prompt
  const why =
    messageId === null
      ? `There is no prompt to ${verb}.`
      : 'That prompt is not in the current conversation. Fork from it instead.'
  throw new FlotillaError('input', why)
}

/** The event that takes the conversation back to before a prompt. */
export function rewindTo(
  session: Session,
  promptId: string,
  events = session.log.events(),
): SessionEvent & { type: 'rewound' } {
  const { frame, messages } = branchThrough(session, events, promptId)
  const start = startOfPrompt(messages, messages.length - 1)
  const from = messages[start]?.id ?? promptId
  const end = events.findIndex((event) => event.type === 'message' && event.message.id === from)
  const { bucket, deadlineTold, owed, reports } = events.slice(0, end).reduce(applyToSession, EMPTY_SESSION)
  const since = events
    .slice(end)
    .flatMap((event) =>
      event.type === 'child-ended' && owed.includes(event.child) && event.report !== null
        ? { child: event.child, text: event.report }
        : [],
    )
  return {
    type: 'rewound',
    frameId: frame.id,
    headId: messages[start - 1]?.id ?? null,
    from,
    bucket,
    deadlineTold,
    reports: [...reports, ...since],
  }
}

export async function freshStart(session: Session): Promise<void> {
  checkNotApi(session.log.state)
  await session.tasks.halt()
  session.log.record({ type: 'fresh-start' })
  const stopped = session.tree.map((member) => member.stopJobs())
  // A prompt that arrived during the halt belongs to the new conversation.
  session.tasks.startNext()
  await Promise.all(stopped)
}

/** The plan note belongs to its prompt: the next task adds its own if the mode is still plan. */
function startOfPrompt(messages: Message[], index: number): number {
  return messages[index - 1]?.text === PLAN_NOTE ? index - 1 : index
}

/** The conversation down to a message of any frame, and on through the results of its calls. */
function branchThrough({ host }: Session, log: LoggedEvent[], messageId: string): Source {
  const events = log.filter((event) => event.type === 'message')
  const index = events.findIndex(({ message }) => message.id === messageId)
  let last = events[index]
  if (last === undefined)
    throw new FlotillaError('input', 'That message is still being written, or is not in this session.')
  for (const event of events.slice(index + 1)) {
    if (event.message.role !== 'tool') break
    last = event
  }
  return { frame: host.store.frame(last.frameId), messages: host.store.branch(last.message.id) }
}
