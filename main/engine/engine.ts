import { FlotillaError } from '../../shared/errors.ts'
import type { Progress, TaskWindow, Usage } from '../../shared/events.ts'
import type { Frame, Message, ToolCall } from '../../shared/messages.ts'
import { formatNumber } from '../../shared/wording.ts'

export type EngineInfo = Omit<TaskWindow, 'budget' | 'inputCeiling'>

export interface TurnRequest {
  /** Names the conversation, so that it can return to the slot that holds its state. */
  key: string
  frame: Frame
  /** The frame's messages, oldest first. The first is a user's, and every call has its result. */
  messages: Message[]
  /** The messages' images that go as they are: data URLs, by hash. */
  images?: ReadonlyMap<string, string>
  /** The id that the reply will have in the log. */
  replyId: string
  maxOutput: number
  /** After this many tokens of thought, the local engine closes the thought. The answer follows within `maxOutput`. */
  maxThought?: number
  /** Null takes the model's or the server's own. */
  temperature: number | null
  /** In place of a local model's profile's own. */
  topK?: number
  topP?: number
  thinking: boolean
  /** Unset, the model chooses whether to call, and what. */
  toolChoice?: 'none' | 'required' | { name: string }
  seed?: number
  /** The reply is prose, so no grammar holds it to a call. */
  plain?: boolean
  /** A call outside any conversation, such as for a title. It leaves every slot and the ledger as they are. */
  aside?: boolean
  /** Set by `warm`: the messages are read, and no reply is made. */
  warm?: boolean
}

export type TurnEvent =
  | { type: 'text' | 'thought'; text: string }
  | {
      type: 'progress'
      progress: Extract<Progress, { phase: 'loading' | 'waiting' | 'memory' | 'reading' | 'generating' }>
    }

/** The kernel gives each call its id. */
export type ParsedCall = Omit<ToolCall, 'id'>

export interface TurnResult {
  /** `length`: the output cap ended the reply. */
  finish: 'stop' | 'length' | 'aborted'
  /** A call that was cut off or cannot be read is here too, with `broken` set. */
  calls: ParsedCall[]
  /** The local engine ended the reply at `length` early, because a call's arguments repeated themselves. */
  repeated?: boolean
  usage: Usage | null
}

/** What is known of a turn before its prompt is. */
export type Ahead = Pick<TurnRequest, 'frame' | 'messages' | 'thinking'>

/** A prompt's size in tokens: all of it, its opening, and each message. */
export interface PromptSize {
  tokens: number
  by: 'actual' | 'estimate'
  opening: number
  messages: number[]
}

export interface Engine {
  /** Loads the model or reaches the server. It rejects with a `FlotillaError`, or when aborted. */
  prepare(emit: (event: TurnEvent) => void, signal: AbortSignal): Promise<EngineInfo>
  /**
   * Makes one model call. The reply's text and thought are exactly what was emitted.
   * An abort resolves promptly with `aborted`. A failure rejects with a `FlotillaError`, of kind
   * `context` when the prompt and `maxOutput` do not fit in the window together.
   */
  turn(request: TurnRequest, emit: (event: TurnEvent) => void, signal: AbortSignal): Promise<TurnResult>
  /** The size that a turn's prompt would have. Nothing is evaluated. It rejects as `prepare` does. */
  count(key: string, ahead: Ahead, emit: (event: TurnEvent) => void, signal: AbortSignal): Promise<PromptSize>
  /** Reads a conversation ahead of its next prompt, if a slot is free. A null key is a session that is about to start. */
  warm?(key: string | null, ahead: Ahead): Promise<void>
  close(): Promise<void>
}

/** A turn was refused, and its images are or may be why. */
export class ImagesRefused extends FlotillaError {}

export const CUT_OFF_CALL =
  'The output limit cut this call off, so it did not run and nothing was changed. Send a smaller call.'

export function windowFull(input: number, maxOutput: number, window: number): FlotillaError {
  return new FlotillaError(
    'context',
    `The window is full: the conversation takes ${formatNumber(input)} tokens and a reply up to ${formatNumber(maxOutput)}, ` +
      `but the window holds ${formatNumber(window)}. Make a fresh start, or set a larger window.`,
  )
}
