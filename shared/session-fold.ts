import { type LoggedEvent, type Prompt, payloadOf } from './events.ts'
import { type Limits, MAX_DEADLINE_SECS } from './limits.ts'
import { withoutNote } from './notes.ts'
import { describeOutcome } from './outcome.ts'
import { railEffect } from './rail-effect.ts'
import { withReminder } from './reminders.ts'
import { reviewChangeOf } from './review.ts'
import { withCall } from './session-figures.ts'
import { NEW_CONVERSATION, type SessionState, type TaskState } from './session-state.ts'
import { withUsage } from './usage.ts'

/** Returns the same object when the event changes nothing. */
export function applyToSession(state: SessionState, event: LoggedEvent): SessionState {
  const change = { ...changeOf(state, event), ...markChangeOf(event) }
  // The client of an API session has had the answer, or the error.
  if (state.api && event.type === 'task-ended') Object.assign(change, { diamond: false, failure: null })
  return Object.keys(change).length === 0 ? state : { ...state, ...change }
}

function markChangeOf(event: LoggedEvent): Partial<SessionState> {
  const activeAt = event.at
  switch (railEffect(event)) {
    case 'completed':
      return { diamond: true, activeAt }
    case 'running':
      return { diamond: false, recap: null, archived: false, activeAt }
    case 'fresh-start':
      return { ...NEW_CONVERSATION, activeAt }
    default:
      if (event.type === 'seen') return { diamond: false, failure: null, activeAt }
      if (event.type !== 'task-ended') return {}
      return event.outcome === 'cancelled' || event.compaction
        ? { activeAt }
        : { failure: describeOutcome(event), activeAt }
  }
}

function changeOf(state: SessionState, event: LoggedEvent): Partial<SessionState> {
  switch (event.type) {
    case 'session-created':
      return { ...payloadOf(event), createdAt: event.at, activeAt: event.at }
    case 'model-changed':
      return { model: event.model, task: state.task && withoutModelFlags(state.task) }
    case 'mode-changed':
    case 'project-moved':
    case 'memories-chosen':
    case 'worktree-changed':
    case 'pinned':
    case 'archived':
    case 'deleted':
      return payloadOf(event)
    case 'tools-changed':
      return { toolsOff: event.off }
    case 'approval-granted':
      return { approvals: [...state.approvals, { id: event.id, grant: event.grant, at: event.at }] }
    case 'approval-revoked':
      return { approvals: state.approvals.filter(({ id }) => id !== event.id) }
    case 'titled':
      return { title: event.title, titleBy: event.by }
    case 'rewound':
      return {
        frameId: event.frameId,
        headId: event.headId,
        task: null,
        recap: null,
        owed: [],
        reports: event.reports,
        contextTokens: null,
        contextParts: null,
        bucket: event.bucket,
        deadlineTold: event.deadlineTold,
      }
    case 'files-changed':
    case 'files-counted':
    case 'files-restored':
    case 'rewind-undone':
      return reviewChangeOf(state, event)
    case 'limits-changed':
      return withLimits(state, event)
    case 'deadline-told':
      return { deadlineTold: event.deadline }
    case 'context-measured':
      return {
        contextTokens: event.tokens,
        measuredBy: event.by,
        contextParts: event.parts,
        bucket: event.bucket,
      }
    case 'reopened': {
      const count = event.by === 'check' ? 'reopened' : 'keptWorking'
      return { task: state.task && { ...state.task, [count]: state.task[count] + 1 } }
    }
    case 'turn-started': {
      const { replyId, model, source, input } = event
      return { openCall: { replyId, model, source, input } }
    }
    case 'child-spent':
      return { spent: state.spent + event.spent }
    case 'prompt-queued': {
      const { first, ...prompt } = payloadOf(event)
      const attached = state.attached || prompt.attachments !== undefined
      return { attached, queue: first ? [prompt, ...state.queue] : [...state.queue, prompt] }
    }
    case 'prompt-steered':
      return {
        queue: state.queue.map((prompt) =>
          prompt.promptId === event.promptId ? { ...prompt, steer: true } : prompt,
        ),
      }
    case 'prompt-cancelled':
    case 'prompt-delivered':
      return { queue: without(state.queue, event.promptId) }
    case 'task-started': {
      const { settings, reminder, compact } =
        state.queue.find(({ promptId }) => promptId === event.promptId) ?? {}
      const task = {
        startedAt: event.at,
        endedAt: null,
        outcome: null,
        turns: 0,
        maxTurns: event.maxTurns,
        keptWorking: 0,
        reopened: 0,
        planning: state.mode === 'plan',
        settings,
        reminder,
      }
      const queue = without(state.queue, event.promptId)
      return compact ? { queue, task: { ...task, displaced: state.task } } : { queue, task, untold: [] }
    }
    case 'task-ended':
      if (state.task?.displaced !== undefined) return { task: state.task.displaced }
      return {
        ask: null,
        task: state.task && { ...state.task, endedAt: event.at, outcome: payloadOf(event) },
      }
    case 'engine-ready':
      return { window: payloadOf(event) }
    case 'turn-ended':
      return withCall(state, event)
    case 'ask-opened':
      return { ask: event.ask }
    case 'ask-closed':
      return { ask: null }
    case 'child-started':
      return { owed: [...state.owed, event.child] }
    case 'child-ended': {
      const { child, report: text } = event
      const reports = text === null ? state.reports : [...state.reports, { child, text }]
      return { owed: state.owed.filter((id) => id !== child), reports }
    }
    case 'child-usage':
      return { usage: withUsage(state.usage, event.source, event.model, event.turn) }
    case 'frame-started':
      return { frameId: event.frame.id, headId: null }
    case 'message': {
      const { message } = event
      const reported = message.role === 'user' ? message.child : undefined
      const notes = withoutNote(state.notes, message.role === 'user' ? message.noteId : undefined)
      // A fork's messages come with no prompts.
      const attached = state.attached || (message.role === 'user' && message.attachments !== undefined)
      return {
        headId: message.id,
        attached,
        notes,
        reports: state.reports.filter(({ child }) => child !== reported),
      }
    }
    case 'note-added':
      return { notes: [...withoutNote(state.notes, event.noteId), payloadOf(event)] }
    case 'note-cancelled':
      return { notes: withoutNote(state.notes, event.noteId) }
    case 'reminder-set':
    case 'reminder-moved':
    case 'reminder-ended':
      return withReminder(state, event)
    case 'recapped':
      return payloadOf(event)
    case 'fresh-start':
      // The model's reminders belong to the conversation in which it set them.
      return { reminders: state.reminders.filter(({ by }) => by === 'user') }
    case 'engine-notice':
    case 'hook-acted':
    case 'seen':
    case 'streamed':
    case 'compacted':
    case 'check-started':
    case 'check-ended':
    case 'tool-started':
      return {}
  }
}

/** Resume keeps the command line's flags, which would overrule the model that the user has chosen since. */
function withoutModelFlags(task: TaskState): TaskState {
  if (task.settings === undefined) return task
  const { model: _model, endpoint: _endpoint, ...settings } = task.settings
  return { ...task, settings }
}

function without(queue: Prompt[], promptId: string): Prompt[] {
  return queue.filter((prompt) => prompt.promptId !== promptId)
}

function withLimits(
  state: SessionState,
  { patch, at }: LoggedEvent & { type: 'limits-changed' },
): Partial<SessionState> {
  const given = Object.entries(patch).filter(([, value]) => value !== undefined)
  const limits: Limits = { ...state.limits, ...Object.fromEntries(given) }
  if (patch.deadline_secs === undefined) return { limits }
  const secs = patch.deadline_secs && Math.min(patch.deadline_secs, MAX_DEADLINE_SECS)
  return { limits: { ...limits, deadline_secs: secs }, deadlineAt: secs && at + Math.round(secs * 1000) }
}
