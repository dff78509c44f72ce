import { z } from 'zod'
import { type Grant, scopeSchema } from './approvals.ts'
import { textSchema } from './input-limits.ts'
import type { FileDiff } from './messages.ts'

export const MAX_REASON_CHARS = 10_000
export const MAX_REPLY_CHARS = 100_000

export interface ApprovalRequest {
  kind: 'approval'
  tool: string
  /** Completes "wants to …", such as "run npm test" or "edit src/date.ts". */
  action: string
  /** Why the mode or a rule asks, as a sentence. */
  why: string
  command?: string
  path?: string
  /** An MCP tool's arguments, as JSON. */
  input?: string
  diff?: FileDiff
  /** What an approval for the session or the project would cover. Without it, the call can only be allowed once. */
  grant?: Grant
}

export interface QuestionRequest {
  kind: 'question'
  question: string
  options: string[]
}

export type AskRequest = ApprovalRequest | QuestionRequest

export type Ask = AskRequest & { id: string; callId: string }

export const askAnswerSchema = z.discriminatedUnion('kind', [
  /** With no scope, it lasts for the one call. */
  z.object({ kind: z.literal('allow'), scope: scopeSchema.optional() }),
  z.object({ kind: z.literal('refuse'), reason: textSchema('reason', MAX_REASON_CHARS).optional() }),
  z.object({ kind: z.literal('reply'), text: textSchema('reply', MAX_REPLY_CHARS).min(1) }),
])

/** An approval takes `allow` or `refuse`; a question takes `reply` or `refuse`. */
export type AskAnswer = z.infer<typeof askAnswerSchema>
