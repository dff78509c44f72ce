import type { Frame, Message, ToolSpec } from '../../../shared/messages.ts'
import type { ProfileName } from '../../../shared/settings.ts'
import type { TurnRequest } from '../engine.ts'
import type { ChatTemplate } from './chat-template.ts'
import type { ReplyParser } from './reply-parser.ts'

export type Role = Message['role']

/** Marks text from files, tools and people, so that no part of it becomes a control token. */
export type Shield = (text: string) => string

export interface Sampling {
  temperature: number
  topK: number
  topP: number
}

/**
 * How one model family writes turns, thoughts and calls. A prompt is the opening, then for each
 * message `join` and `body`. A message is closed by the join of the next one, so the text of a
 * message never changes when another follows it.
 */
export interface Profile {
  readonly name: ProfileName
  /** A token that the library may take for a reply's end, though this family's replies go on after it. */
  readonly notAnEnd?: string
  /** What takes its place where the tools are a client's, if it is tuned for Flotilla's own. */
  readonly client?: Profile
  /** What the family's makers recommend. */
  sampling(thinking: boolean): Sampling
  /** Text as the model writes it inside a call's string argument. */
  escape(text: string): string
  /** Everything before the text of the first user's message. `thinking` is that of the frame's first turn. */
  opening(frame: Frame, thinking: boolean): string
  /** What stands between the bodies of two messages. */
  join(previous: Role, next: Role, thinking: boolean): string
  /**
   * For a family that sets thinking in the opening, which never changes: the join into a reply,
   * amended so that this reply thinks or does not. `openingStart` is the opening's first few tokens.
   */
  lead?(join: string, thinking: boolean, openingStart: string): string
  /** A reply is written here only when this model did not sample it. `earlier` is the frame up to the message. */
  body(message: Message, tools: ToolSpec[], earlier?: Message[]): string
  /** The GBNF that the reply to these messages must follow, if any. */
  grammar(tools: ToolSpec[], messages?: Message[], choice?: TurnRequest['toolChoice']): string | null
  /** `prompt` is the join that leads into the reply. */
  parser(tools: ToolSpec[], prompt: string): ReplyParser
}

export function profileFor(profile: Profile, { client }: Frame): Profile {
  return (client && profile.client) || profile
}

export interface ProfileFamily {
  name: ProfileName
  /** Whether a template's source speaks this family's calls. */
  matches(source: string): boolean
  create(template: ChatTemplate, shield: Shield): Profile
}

/** A note and the prompt after it share one turn, since many templates want roles to alternate. */
export const SAME_TURN = '\n\n'
