import type { z } from 'zod'
import type { ToolResult } from '../../shared/messages.ts'
import type { Mode } from '../../shared/settings.ts'
import type { StatusReport } from '../../shared/status.ts'
import type { Intent } from '../guardrails/approval.ts'
import type { Guard } from '../guardrails/guard.ts'
import type { Folders } from '../guardrails/place.ts'
import type { Access } from '../guardrails/policy.ts'
import type { Sandbox } from '../guardrails/sandbox/sandbox.ts'
import type { SessionAttachments } from '../images/session-attachments.ts'
import type { CallContext } from '../kernel/toolbox.ts'
import type { SeenFiles } from '../store/sightings.ts'
import type { Jobs } from '../workspace/commands/jobs.ts'
import type { MemoryDesk } from './memory.ts'
import type { ReminderDesk } from './remind.ts'

export interface ToolContext extends Folders, Omit<CallContext, 'started'> {
  mode(): Mode
  guard: Guard
  seen: SeenFiles
  attachments: SessionAttachments
  jobs: Jobs
  track: Track
  sandbox: Sandbox
  status(): StatusReport
  /** The model's, in tokens a second. Null until it has been measured. */
  readingSpeed(): number | null
  reminders: ReminderDesk
  memory?(): MemoryDesk
  /** Starts a child, and returns its id. Throws a `FlotillaError`, in words for the model, when it may not. */
  delegate(request: Delegation): string
}

/** What a call is about to do: write the file at a real path, or run a command. */
export type Deed = { path: string } | { command: string }

/** Has the file history record what `act` changes. */
export type Track = <Value>(deed: Deed, signal: AbortSignal, act: () => Promise<Value>) => Promise<Value>

export interface Delegation {
  task: string
  kind?: string
  fork?: boolean
  deadlineSecs?: number
}

/** A call that is known to be workable and has done nothing yet. */
export interface Step {
  /** Null when it touches no file and runs no command. */
  intent: Intent | null
  act(approved: boolean): Promise<ToolResult>
}

export interface Tool<Schema extends z.ZodObject = z.ZodObject> {
  name: string
  /** Every session pays for these words on its first turn. */
  description: string
  schema: Schema
  /** Lets a mode deny the tool before it looks at anything. */
  kind: Access['kind']
  /** Other names that models use for an argument. Case, `_` and `-` never matter. */
  aliases: Record<string, string[]>
  /** Throws a `FlotillaError`, in words for the model, when the call cannot work. */
  prepare(args: z.infer<Schema>, context: ToolContext): Promise<Step>
}

export function defineTool<Schema extends z.ZodObject>(tool: Tool<Schema>): Tool<Schema> {
  return tool
}
