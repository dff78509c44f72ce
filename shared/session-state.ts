/** Folds a session's events into its state: what runs, what waits, and the figures of the status panel. */

import type { Approval } from './approvals.ts'
import type { Ask } from './asks.ts'
import type { MemoryChoices } from './briefing.ts'
import {
  type CallSource,
  type LoggedEvent,
  type Outcome,
  type Prompt,
  payloadOf,
  type SessionOrigin,
  type TaskWindow,
} from './events.ts'
import { DEFAULT_KIND } from './kinds.ts'
import { type ContextParts, type Limits, MAX_DEADLINE_SECS, NO_LIMITS } from './limits.ts'
import type { ModelChoice } from './models.ts'
import { type Note, withoutNote } from './notes.ts'
import { railEffect } from './rail-effect.ts'
import type { Recap } from './recap.ts'
import { type ReminderState, withReminder } from './reminders.ts'
import { type ChangeStat, reviewChangeOf, type Untold } from './review.ts'
import { withCall } from './session-figures.ts'
import { describeOutcome } from './transcript.ts'
import { type UsageRow, withUsage } from './usage.ts'
import type { Worktree } from './worktree.ts'

interface TaskState {
  startedAt: number
  /** Null while the task runs. */
  endedAt: number | null
  outcome: Outcome | null
  turns: number
  maxTurns: number
  /** How often keep working, and the done check, have sent the model back to work. */
  keptWorking: number
  reopened: number
  /** It began in plan mode. */
  planning: boolean
  /** What the command line set for it, which a resume or a retry keeps. */
  settings?: Prompt['settings']
  reminder?: Prompt['reminder']
  /** Set while a compaction by hand runs in a task's place: the task that it gives the place back to. */
  displaced?: TaskState | null
}

/** Sums over a session's turns. A sum that no turn has reported is null. */
interface TokenTotals {
  input: number | null
  cached: number | null
  cacheWrite: number | null
  output: number | null
  unreportedCalls: number
}

/** What a fresh start begins again. */
interface ConversationState {
  ask: Ask | null
  /** The running task, else the last one. */
  task: TaskState | null
  /** The conversation's frame, and its last message. */
  frameId: string | null
  headId: string | null
  /** A task has completed since the session was last shown, and no other has started. */
  diamond: boolean
  /** Why a task failed or was stopped, if one did since the session was last shown. */
  failure: string | null
  recap: Recap | null
  /** Children that have not ended, and reports that the model has not been given. */
  owed: string[]
  reports: { child: string; text: string }[]
  untold: Untold[]
  /** The next prompt as last counted, or the last turn's prompt and reply together. */
  contextTokens: number | null
  measuredBy: 'actual' | 'estimate'
  contextParts: ContextParts | null
  bucket: number
  /** The deadline that the model has been told of. */
  deadlineTold: number | null
  /** The model call in flight, which pays its input if the app dies. */
  openCall: { replyId: string; model: string; source: CallSource; input: number } | null
  /** Tokens counted against the ceiling, the descendants' included. */
  spent: number
  /** Of the session's own tasks. `usage` has the rest too. */
  tokens: TokenTotals
  usage: UsageRow[]
}

export interface SessionState extends SessionOrigin, ConversationState, ReminderState {
  title: string
  titleBy: 'prompt' | 'model' | 'user'
  createdAt: number
  /** When the session last worked, or last lost a mark. It falls asleep from here. */
  activeAt: number
  pinned: boolean
  archived: boolean
  deleted: boolean
  toolsOff: string[]
  memories: MemoryChoices
  /** A prompt has come with attachments. */
  attached: boolean
  /** Only a root has any. They hold for its whole tree. */
  approvals: Approval[]
  /** Its own, where its tools work in place of the project. A child has none: it works in its parent's folder. */
  worktree: Worktree | null
  /** Null is the app's model. */
  model: ModelChoice | null
  limits: Limits
  /** The session's own, in milliseconds since the epoch. */
  deadlineAt: number | null
  queue: Prompt[]
  /** Those that the model has not been given. */
  notes: Note[]
  changes: ChangeStat | null
  window: TaskWindow | null
  tokensPerSecond: number | null
}

const NEW_CONVERSATION: ConversationState = {
  ask: null,
  task: null,
  frameId: null,
  headId: null,
  diamond: false,
  failure: null,
  recap: null,
  owed: [],
  reports: [],
  untold: [],
  contextTokens: null,
  measuredBy: 'actual',
  contextParts: null,
  bucket: 0,
  deadlineTold: null,
  openCall: null,
  spent: 0,
  tokens: { input: null, cached: null, cacheWrite: null, output: null, unreportedCalls: 0 },
  usage: [],
}

export const EMPTY_SESSION: SessionState = {
  ...NEW_CONVERSATION,
  project: null,
  mode: 'auto',
  kind: DEFAULT_KIND,
  overlay: {},
  parent: null,
  scratch: false,
  title: 'New session',
  titleBy: 'prompt',
  createdAt: 0,
  activeAt: 0,
  pinned: false,
  archived: false,
  deleted: false,
  toolsOff: [],
  memories: {},
  attached: false,
  approvals: [],
  worktree: null,
  model: null,
  limits: NO_LIMITS,
  deadlineAt: null,
  queue: [],
  notes: [],
  reminders: [],
  lastReminderId: 0,
  changes: null,
  window: null,
  tokensPerSecond: null,
}

export function isRunning(state: SessionState): boolean {
  return state.task !== null && state.task.endedAt === null
}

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
