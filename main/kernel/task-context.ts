import type { AskAnswer, AskRequest } from '../../shared/asks.ts'
import type { Progress, SessionEvent, TaskWindow } from '../../shared/events.ts'
import type { TaskSettings } from '../../shared/library.ts'
import type { Limits } from '../../shared/limits.ts'
import type { Engine } from '../engine/engine.ts'
import type { Conversation } from './conversation.ts'
import type { Hooks } from './hooks.ts'
import type { ImageSource } from './images.ts'
import type { ResultLimit, Toolbox } from './toolbox.ts'

/** What reaches a task from outside while it runs: steering prompts and children's reports. */
export interface Inbox {
  /** Appends what has arrived to the conversation, the user's prompts first. */
  deliver(limit: ResultLimit): void
  /** Waits for the reports that are owed. Resolves with whether there is anything to deliver. */
  awaitOwed(): Promise<boolean>
  /** Whether the user has asked for a compaction since the last time. */
  takeCompaction(): boolean
}

/** Spend that is set aside for one call. */
export interface Reservation {
  /** The output cap, lowered if the ceiling has no room for all of it. */
  maxOutput: number
  /** Called once the call's spend is logged. */
  release(): void
}

/** A session's limits. Each is read when it applies, so that the user can change it while the task runs. */
export interface Bounds {
  maxTurns(): number
  finishing(): Pick<Limits, 'keep_working' | 'done_check'>
  /** Throws a `TaskStop` once the deadline has passed. Returns it if this is the time to tell the model. */
  checkDeadline(): { at: number; leftMs: number } | null
  /** The context's bucket when it was last measured. */
  bucket(): number
}

/** What any model call needs, in a task or outside one. */
export interface Caller {
  engine: Engine
  signal: AbortSignal
  /** Milliseconds on a clock that only goes forward. */
  clock(): number
  record(...events: SessionEvent[]): void
  /** Rejects with a `TaskStop` when a ceiling has no room for the input. */
  reserve(input: number, maxOutput: number): Promise<Reservation>
}

/** All that a task reaches the world through. */
export interface TaskContext extends Caller {
  /** Names the conversation to the engine. */
  key: string
  conversation: Conversation
  toolbox: Toolbox
  inbox: Inbox
  images: ImageSource
  bounds: Bounds
  /** Adds the instructions, skills and memory that are due, within their shares of the budget. */
  brief(room: TaskWindow): Promise<void>
  /** Absent where there are none. */
  hooks?: Hooks
  /** Resolves when the fleet is not paused, or the task is stopped. */
  unpaused(): Promise<void>
  settings: Pick<
    TaskSettings,
    | 'max_output'
    | 'max_input_tokens'
    | 'temperature'
    | 'top_k'
    | 'top_p'
    | 'thinking'
    | 'thinking_budget'
    | 'context_lines'
  >
  progress(progress: Progress | null): void
  /** Resolves with null when the task is stopped first. */
  ask(request: AskRequest, callId: string): Promise<AskAnswer | null>
}
