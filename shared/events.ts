/** The events of a session's append-only log. Everything that a viewer shows is derived from them. */

import type { ApiCallMark, ApiOrigin } from './api.ts'
import type { ApprovalEvent } from './approvals.ts'
import type { Ask, AskAnswer } from './asks.ts'
import type { Attachment } from './attachments.ts'
import type { MemoryEvent } from './briefing.ts'
import type { ErrorData } from './errors.ts'
import type { HookActedEvent } from './hooks.ts'
import type { Kind } from './kinds.ts'
import type { CheckRun, ContextParts, LimitsPatch } from './limits.ts'
import type { Frame, Message } from './messages.ts'
import type { ModelChoice } from './models.ts'
import type { NoteEvent } from './notes.ts'
import type { RecapEvent } from './recap.ts'
import type { Reminded, ReminderEvent } from './reminders.ts'
import type { ReviewEvent } from './review.ts'
import type { Mode, SettingsPatch } from './settings.ts'
import type { Tokens } from './usage.ts'
import type { ImageProgress } from './vision.ts'
import type { WorktreeEvent, WorktreeProgress } from './worktree.ts'

/** A limit or guard that ended a task. */
export interface Stop {
  stoppedBy: 'deadline' | 'max_turns' | 'spend' | 'loop' | 'hook'
  reason: string
  /** The name of the hook that stopped it. */
  hook?: string
}

export type Outcome =
  /** It has a stop when a limit struck after the model had answered. That answer stands. */
  | ({ outcome: 'completed'; check?: { met: boolean; runs: number } } & Partial<Stop>)
  | ({ outcome: 'stopped' } & Stop)
  | { outcome: 'failed'; error: ErrorData }
  | { outcome: 'cancelled' }

/** `input` is the whole prompt, so `input - cached` tokens were evaluated. */
export interface Usage {
  input: number
  /** Null when an endpoint does not say. */
  cached: number | null
  output: number
  /** The part of the output that was thought, where that is known. */
  reasoning?: number
}

/** The limits that a task runs under, known once its engine is ready. */
export interface TaskWindow {
  model: string
  window: number
  windowSource: 'setting' | 'model' | 'server' | 'default'
  /** Set when the model is a server's, whose counts are only claims. */
  endpoint?: true
  /** Set when the model's template knows no tools, so that it needs more help with them. */
  untrained?: true
  /** Set when the model is sent images as they are. */
  takesImages?: true
  /** The most that a prompt may hold: the window less the output cap, unless `inputCeiling` is set. */
  budget: number
  /** The budget is the `max_input_tokens` setting. */
  inputCeiling?: true
}

interface TurnRecord {
  /** Null when the engine reported none. */
  usage: Usage | null
  firstTokenMs: number | null
  tokensPerSecond: number | null
  /** What the call counts against the ceilings. With no usage, it is an estimate. */
  spent: number
}

/** What a session is from its start. */
export interface SessionOrigin {
  /** A chat has none. */
  project: string | null
  mode: Mode
  kind: string
  /** The kind as it was defined then, with the tools that a child did not inherit hidden. */
  overlay: Kind
  parent: string | null
  /** A scratch session has no children, and is erased when it is closed or the app quits. */
  scratch: boolean
  /** Set when it records the calls of a client of the local API. */
  api?: ApiOrigin
}

export interface Prompt {
  promptId: string
  text: string
  attachments?: Attachment[]
  /** What the command line set for this one task. */
  settings?: SettingsPatch
  /** Delivered at the running task's next turn, instead of waiting for its end. */
  steer?: boolean
  /** It goes on with the last prompt's work, so a compaction keeps both. */
  follows?: boolean
  /** No prompt for the model: it has the conversation compacted. */
  compact?: boolean
  reminder?: Reminded
}

/** Only a `task` call counts as a turn. A summary is written for a compaction, and the others outside the conversation. */
export type CallSource = 'task' | 'summary' | 'title' | 'recap'

export type SessionEvent =
  | NoteEvent
  | ReminderEvent
  | RecapEvent
  | MemoryEvent
  | HookActedEvent
  | ({ type: 'session-created' } & SessionOrigin)
  | { type: 'mode-changed'; mode: Mode }
  | { type: 'project-moved'; project: string }
  /** Null is the app's model, whichever that is. */
  | { type: 'model-changed'; model: ModelChoice | null }
  | { type: 'tools-changed'; off: string[] }
  | WorktreeEvent
  /** A patch with `deadline_secs` starts the deadline anew from this event's time. */
  | { type: 'limits-changed'; patch: LimitsPatch }
  /** The model has been told of the deadline that falls at this instant. */
  | { type: 'deadline-told'; deadline: number }
  | { type: 'titled'; title: string; by: 'prompt' | 'model' | 'user' }
  | { type: 'pinned'; pinned: boolean }
  | { type: 'archived'; archived: boolean }
  /** The session can be restored until it is erased. */
  | { type: 'deleted'; deleted: boolean }
  /** A new conversation begins. The old one stays in the log. */
  | { type: 'fresh-start' }
  /** The conversation goes on from `headId`. The message `from` and all after it become a side branch. With `undoId` it can be undone. */
  | {
      type: 'rewound'
      frameId: string
      headId: string | null
      from: string
      undoId?: string
      /** What the model had been told of its limits at `headId`. */
      bucket: number
      deadlineTold: number | null
      /** Those of children that were started before `from`, which the model gets again. */
      reports: { child: string; text: string }[]
    }
  | ReviewEvent
  /** `first` goes to the head of the queue. */
  | ({ type: 'prompt-queued'; first?: boolean } & Prompt)
  /** `discarded`: its session or conversation was closed. */
  | { type: 'prompt-cancelled'; promptId: string; discarded?: boolean }
  | { type: 'prompt-steered'; promptId: string }
  /** A steering prompt has entered the running task. */
  | { type: 'prompt-delivered'; promptId: string }
  | { type: 'child-started'; child: string }
  /** `report` waits for the next turn. A child that was stopped with its parent gives none. */
  | { type: 'child-ended'; child: string; report: string | null }
  /** One turn of a descendant. `total` is that session's own sum so far. */
  | { type: 'child-usage'; child: string; source: 'child'; model: string; turn: Tokens; total: Tokens }
  /** A descendant's call counts against this session's ceiling. */
  | { type: 'child-spent'; spent: number }
  | { type: 'task-started'; promptId: string; maxTurns: number }
  | ({ type: 'engine-ready' } & TaskWindow)
  /** For the user alone: the model falls short of its settings, as when the GPU has failed. */
  | { type: 'engine-notice'; text: string }
  | { type: 'frame-started'; frame: Frame }
  /** The size of the next prompt. `bucket` is the share of the budget that it has reached: 0, 20, 40, 60 or 80. */
  | {
      type: 'context-measured'
      tokens: number
      by: 'actual' | 'estimate'
      parts: ContextParts
      bucket: number
    }
  /** Logged with the frame that it starts. `before` and `after` are the prompt's sizes. */
  | {
      type: 'compacted'
      summary: string
      by: 'model' | 'flotilla'
      manual: boolean
      before: number
      after: number
    }
  /** The model had answered, and is sent back to work. */
  | { type: 'reopened'; by: 'keep-working' | 'check' }
  | { type: 'check-started'; checkId: string; command: string }
  | ({ type: 'check-ended'; checkId: string } & CheckRun)
  /** Logged before the model is called. `input` is the prompt's size as it was reserved. */
  | {
      type: 'turn-started'
      replyId: string
      frameId: string
      model: string
      source: CallSource
      input: number
      api?: ApiCallMark
    }
  /** Text of a reply in progress. Viewers get it at once and the log in batches. */
  | { type: 'streamed'; messageId: string; channel: 'text' | 'thought'; text: string }
  /** A `carried` message opens a frame after a compaction. The transcript has its words already. */
  | {
      type: 'message'
      message: Message
      frameId: string
      parentId: string | null
      thoughtMs?: number
      carried?: true
      /** The hash by which a history that is sent to the local API finds it. */
      link?: string
    }
  | ({ type: 'turn-ended'; replyId: string; model: string; source: CallSource } & TurnRecord)
  /** Logged after any approval and before the tool acts. */
  | { type: 'tool-started'; callId: string }
  | ApprovalEvent
  | { type: 'ask-opened'; ask: Ask }
  | { type: 'ask-closed'; askId: string; answer: AskAnswer | null }
  /** A `compaction` by hand only runs as a task: it earns no mark, and the last task stays the last. */
  | ({ type: 'task-ended'; compaction?: true } & Outcome)
  | { type: 'seen' }

/** `at` is in milliseconds since the epoch. */
export type LoggedEvent = SessionEvent & { at: number }

type Payload<Event> = Event extends unknown ? Omit<Event, 'type' | 'at'> : never

/** An event without its type and time. */
export function payloadOf<Event extends LoggedEvent>({
  type: _type,
  at: _at,
  ...payload
}: Event): Payload<Event> {
  return payload as Payload<Event>
}

/** What a running task is doing right now. It is shown and never stored. */
export type Progress =
  | { phase: 'loading'; fraction: number | null }
  | { phase: 'waiting' }
  /** The model cannot be loaded until another is idle, or its own turns in flight have ended. */
  | { phase: 'memory' }
  /** The machine is on battery, and the session is not shown. */
  | { phase: 'battery' }
  /** A child whose parent already has as many running as it may. */
  | { phase: 'queued' }
  /** The model has stopped, and this many reports are still owed. */
  | { phase: 'children'; count: number }
  /** Counts only the tokens that are not yet in the slot. An endpoint gives no counts. */
  | { phase: 'reading'; done: number | null; total: number | null }
  /** `tool` names the call being written, once that is known. */
  | { phase: 'generating'; tokens: number; tokensPerSecond: number | null; tool: string | null }
  /** Other calls have reserved the rest of a spend ceiling. */
  | { phase: 'spend' }
  | { phase: 'compacting' }
  /** MCP servers are starting. */
  | { phase: 'mcp' }
  | WorktreeProgress
  | ImageProgress
  /** The done check runs. */
  | { phase: 'check'; output: string }
  /** `output` is the tail of what the running command has printed. */
  | { phase: 'tool'; callId: string; output: string }

export interface Job {
  id: number
  command: string
  startedAt: number
}
