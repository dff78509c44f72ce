/** The conversation as the log stores it and the model reads it. */

import type { Attachment, ImageAttachment } from './attachments.ts'
import type { Given } from './briefing.ts'
import type { QueryView } from './documents.ts'
import type { McpOffer } from './mcp.ts'
import type { SandboxReport } from './sandbox.ts'
import type { Reading } from './vision.ts'

export type Json = null | boolean | number | string | Json[] | { [key: string]: Json }
export type JsonObject = { [key: string]: Json }

/** A tool as the model is told of it. `parameters` is a JSON Schema of an object. */
export interface ToolSpec {
  name: string
  description: string
  parameters: JsonObject
}

export interface ToolCall {
  id: string
  /** Empty when a broken call named no tool. */
  name: string
  arguments: JsonObject
  /** Why the call cannot run, in words for the model. */
  broken?: string
}

/**
 * - `invalid`: the call itself was wrong (broken markup, unknown tool, bad arguments).
 * - `error`: a valid call that did not work (no such file, no match, a non-zero exit).
 * - `denied`: the mode or a rule forbids it. `refused`: the user said no.
 * - `cancelled`: it was stopped, or never started. `interrupted`: the app died while it may have run.
 */
export type ToolStatus = 'ok' | 'invalid' | 'error' | 'denied' | 'refused' | 'cancelled' | 'interrupted'

export interface FileDiff {
  /** Relative to the project when inside it, else absolute. */
  path: string
  /** Unified hunks (`@@` lines and their bodies) with no file header. */
  patch: string
  added: number
  removed: number
  created: boolean
}

/** A file as a result showed it to the model. */
export interface Sighting {
  path: string
  /** The SHA-256 of its bytes, or null if it was not there. */
  hash: string | null
  /** The call itself left it so. */
  wrote?: boolean
}

export interface ToolResult {
  status: ToolStatus
  /** What the model reads. */
  text: string
  /** A few words for the end of the tool's row, such as "84 lines" or "exit 1". */
  summary?: string
  diff?: FileDiff
  query?: QueryView
  /** Where a command ran. */
  sandbox?: SandboxReport
  seen?: Sighting
  images?: ImageAttachment[]
  /** What the model asked about those images. */
  question?: string
  /** The session that the call started. */
  child?: string
}

export interface UserMessage {
  id: string
  role: 'user'
  /** A `note` is the kernel's own text: what ended the last task, or a nudge. A `report` is a child's answer, and `background` the user's note. */
  source: 'prompt' | 'note' | 'report' | 'background'
  text: string
  attachments?: Attachment[]
  /** For a note that holds until the next of its sort, so that a compaction carries it. */
  standing?: 'mode' | 'kind' | Exclude<Given['sort'], 'skill'>
  /** For a note that holds instructions, skills or memory. */
  given?: Given
  /** The session that a report comes from. */
  child?: string
  /** A prompt that steers or resumes the work of the one before it. */
  follows?: boolean
  /** Who set the reminder that sent this prompt. */
  reminder?: 'user' | 'model'
  noteId?: string
  /** For a note: it sent the model back to work after an answer, or holds a compaction's summary, a first look at the project or a document, or a hook's words. */
  about?: 'keep-working' | 'check' | 'claim' | 'summary' | 'look' | 'hook'
  /** For a note: the image that it tells of. */
  reading?: Reading
  /** The files that a first look shows. */
  seen?: Sighting[]
}

export interface AssistantMessage {
  id: string
  role: 'assistant'
  text: string
  thought: string
  calls: ToolCall[]
}

export interface ToolMessage extends ToolResult {
  id: string
  role: 'tool'
  callId: string
  name: string
}

export type Message = UserMessage | AssistantMessage | ToolMessage

export function isPrompt(message: Message | undefined): message is UserMessage & { source: 'prompt' } {
  return message?.role === 'user' && message.source === 'prompt'
}

/** A stretch of a session under one opening. Its system prompt and tools never change. */
export interface Frame {
  id: string
  system: string
  tools: ToolSpec[]
  mcp?: McpOffer
  /** Milliseconds since the epoch. A template that prints the date prints this one. */
  createdAt: number
  /** The system prompt and tools are those of a client of the local API. */
  client?: true
}
