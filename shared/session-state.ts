/** A session's state: what runs, what waits, and the figures of the status panel. */

import type { Approval } from './approvals.ts'
import type { Ask } from './asks.ts'
import type { MemoryChoices } from './briefing.ts'
import type { CallSource, Outcome, Prompt, SessionOrigin, TaskWindow } from './events.ts'
import { DEFAULT_KIND } from './kinds.ts'
import { type ContextParts, type Limits, NO_LIMITS } from './limits.ts'
import type { ModelChoice } from './models.ts'
import type { Note } from './notes.ts'
import type { Recap } from './recap.ts'
import type { ReminderState } from './reminders.ts'
import type { ChangeStat, Untold } from './review.ts'
import type { UsageRow } from './usage.ts'
import type { Worktree } from './worktree.ts'

export interface TaskState {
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

export const NEW_CONVERSATION: ConversationState = {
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
