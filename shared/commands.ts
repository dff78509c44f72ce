/** All that a window can ask of the main process, and what each command answers. */

import { z } from 'zod'
import { type ApiResults, apiCommands } from './api.ts'
import type { ListedApproval } from './approvals.ts'
import { askAnswerSchema } from './asks.ts'
import { type AttachmentResults, attachmentCommands, attachmentIdsSchema } from './attachment-commands.ts'
import { type BriefingResults, briefingCommands, memoryChoicesSchema } from './briefing.ts'
import { type BundleResults, bundleCommands } from './bundles.ts'
import type { CallRecord } from './calls.ts'
import { command, id, path } from './command-parts.ts'
import type { ErrorData } from './errors.ts'
import { helpCommands } from './help.ts'
import { type HookResults, hookCommands } from './hooks.ts'
import { MAX_PROMPT_CHARS, textSchema } from './input-limits.ts'
import { type LibraryResults, libraryCommands } from './library.ts'
import { type LimitResults, limitCommandSchemas, type SessionStatus } from './limit-commands.ts'
import { limitsPatchSchema } from './limits.ts'
import { type McpResults, mcpCommands } from './mcp.ts'
import { type MissingResults, missingCommands } from './missing.ts'
import { modelChoiceSchema } from './models.ts'
import { noteCommands } from './notes.ts'
import { type ProjectSettings, projectPatchSchema } from './project.ts'
import type { Push } from './pushes.ts'
import { recapCommands } from './recap.ts'
import { reminderCommands } from './reminders.ts'
import { type ReviewResults, reviewCommands } from './review.ts'
import { ruleSchema, type Trial } from './rules.ts'
import type { SandboxStatus } from './sandbox.ts'
import { modeSchema, settingsPatchSchema } from './settings.ts'
import { storeCommands } from './store-problem.ts'
import type { TranscriptPage } from './transcript.ts'
import { type TrustResults, trustCommands } from './trust.ts'
import { type VisionResults, visionCommands } from './vision.ts'
import { type WorktreeResults, worktreeCommandSchema } from './worktree.ts'

export const MAX_TITLE_CHARS = 200
export const MAX_QUERY_CHARS = 500

export const UNDO_MS = 10_000

const text = textSchema('prompt', MAX_PROMPT_CHARS, 'Shorten it, or attach it as a file.')
const query = textSchema('search', MAX_QUERY_CHARS)

export const commandSchema = z.discriminatedUnion('type', [
  /** Answered by an `app` push, so that no later push can overtake it. */
  command('app.sync', {}),
  /** Creates a session with its first prompt. */
  command('session.start', {
    /** Null for a chat. */
    project: path.nullable(),
    mode: modeSchema,
    kind: id.optional(),
    scratch: z.boolean().optional(),
    memories: memoryChoicesSchema.optional(),
    /** Unset, it takes one if another session is writing in the project and it can have one. */
    worktree: z.boolean().optional(),
    model: modelChoiceSchema.nullable().optional(),
    /** Laid over the project's defaults. */
    limits: limitsPatchSchema.optional(),
    text,
    attachments: attachmentIdsSchema,
  }),
  /** Says which session this window has open. Answered by a `session` push. */
  command('session.open', { session: id.nullable() }),
  /** The page of its transcript that ends where a later one says. */
  command('session.earlier', { session: id, end: z.int().min(0), messages: z.int().min(1).max(1000) }),
  /** Its model calls, less the first `from`. */
  command('session.calls', { session: id, from: z.int().min(0) }),
  command('session.set-mode', { session: id, mode: modeSchema }),
  /** For the session's next task. Null is the app's model. A file is checked first. */
  command('session.set-model', { session: id, model: modelChoiceSchema.nullable() }),
  /** The same check, for a session that is about to start. */
  command('session.check-model', { model: modelChoiceSchema }),
  /** It holds at once, also for a task that runs. A deadline starts anew. */
  command('session.set-limits', { session: id, patch: limitsPatchSchema }),
  /** Gives a deadline that has passed its length again, or lifts it, and goes on with a task that it stopped. */
  command('session.renew-deadline', { session: id, lift: z.boolean() }),
  command('session.status', { session: id }),
  /** Compacts the conversation: now, or at the running task's next turn. */
  command('session.compact', { session: id }),
  ...limitCommandSchemas,
  /** Turns one tool on or off. */
  command('session.set-tool', { session: id, tool: id, on: z.boolean() }),
  command('session.rename', { session: id, title: textSchema('title', MAX_TITLE_CHARS).trim().min(1) }),
  command('session.pin', { session: id, pinned: z.boolean() }),
  command('session.archive', { session: id, archived: z.boolean() }),
  /** Clears the marks of a session and its descendants without opening each. */
  command('session.mark-seen', { session: id }),
  /** Stops and hides a session and its descendants. They are erased after `UNDO_MS`, a scratch session at once. */
  command('session.delete', { session: id }),
  /** Goes before a deletion. If a damaged database holds the session, it asks, and removes that. */
  command('session.confirm-delete', { session: id }),
  command('session.restore', { session: id }),
  /** Stops the session's work and begins a new conversation in the same row. */
  command('session.fresh-start', { session: id }),
  /** Copies the conversation up to a message, or all of it. At a prompt, the copy ends before it and has it as its draft. */
  command('session.fork', { session: id, messageId: id.optional() }),
  /** Stops the session's work, and goes on from an earlier prompt with this text in its place. Files stay as they are. */
  command('message.edit', { session: id, messageId: id, text }),
  /** The same, with the last prompt as it was. */
  command('task.retry', { session: id }),
  /** Asks where to save, and writes the file. */
  command('dialog.export', { session: id, format: z.enum(['markdown', 'json']) }),
  command('search.messages', { query }),
  /** The project's files that best match what follows an `@`, relative to the project. */
  command('search.files', { project: path, query }),
  /** Recent prompts, newest first: the session's own, then those of the others. */
  command('search.prompts', { session: id.nullable() }),
  ...reviewCommands,
  command('fleet.pause', { paused: z.boolean() }),
  command('model.unload', {}),
  /** Opens the session in a window of its own. */
  command('window.open', { session: id }),
  /** Brings up the main window, on the session if one is given. */
  command('window.reveal', {
    session: id.nullable(),
    /** The transcript's item to jump to. */
    key: id.optional(),
    /** Done there, in place of opening the session. */
    action: z.enum(['new-session', 'delete']).optional(),
  }),
  /** Closes the window that sends it. */
  command('window.close', {}),
  /** A null session is the draft of the new-session screen. */
  command('draft.save', {
    session: id.nullable(),
    text,
    /** The one chosen on the new-session screen, which is loaded while the user types. */
    model: modelChoiceSchema.optional(),
  }),
  /** Resolves once the prompt is on disk, and clears the draft. A busy session queues it. */
  command('prompt.send', {
    session: id,
    text,
    steer: z.boolean().optional(),
    attachments: attachmentIdsSchema,
  }),
  ...attachmentCommands,
  /** Has a queued prompt delivered at the next turn. */
  command('prompt.steer', { session: id, promptId: id }),
  command('prompt.cancel', { session: id, promptId: id }),
  command('task.stop', { session: id }),
  /** Goes on after a task that failed, was stopped or was cancelled. */
  command('task.resume', { session: id }),
  command('ask.answer', { session: id, askId: id, answer: askAnswerSchema }),
  ...noteCommands,
  ...reminderCommands,
  ...recapCommands,
  ...mcpCommands,
  ...apiCommands,
  ...briefingCommands,
  /** Leaves plan mode, and has the plan carried out. */
  command('plan.approve', { session: id, mode: modeSchema.exclude(['plan']) }),
  command('rules.add', { rule: ruleSchema }),
  command('rules.remove', { id }),
  /** Judges a command without running it. */
  command('rules.try', { command: path, project: path.nullable() }),
  ...hookCommands,
  ...bundleCommands,
  ...trustCommands,
  ...storeCommands,
  command('approvals.list', {}),
  command('approvals.revoke', { id }),
  ...visionCommands,
  command('job.stop', { session: id, job: z.int() }),
  command('sandbox.status', {}),
  ...worktreeCommandSchema.options,
  command('project.read', { project: path }),
  command('project.update', { project: path, patch: projectPatchSchema.omit({ approvals: true }) }),
  command('settings.update', { patch: settingsPatchSchema }),
  ...libraryCommands,
  /** Downloads a model of the catalogue or the hub, or goes on with it. The first chat model becomes the app's. */
  command('model.download', { id: path }),
  /** Pauses it. */
  command('model.cancel-download', {}),
  /** Checks the file, then uses it. */
  command('model.use-file', { path }),
  /** Checks that the server answers, then uses it. */
  command('endpoint.use', { url: path, model: path }),
  command('dialog.pick-folder', {}),
  command('dialog.pick-model', {}),
  /** Opens an http, https or mailto link outside the app. */
  command('shell.open-link', { url: path }),
  command('shell.open-project', { session: id }),
  command('shell.open-config', {}),
  command('clipboard.write', { text: textSchema('text', MAX_PROMPT_CHARS, 'Export the session to get it.') }),
  ...helpCommands,
  ...missingCommands,
])

export type Command = z.infer<typeof commandSchema>
export type CommandType = Command['type']
export type CommandOf<Type extends CommandType> = Extract<Command, { type: Type }>

export interface SearchHit {
  session: string
  /** The key of the transcript's item. */
  key: string
  role: 'prompt' | 'answer' | 'tool'
  at: number
  /** The first match, with the text on each side of it. */
  snippet: [before: string, match: string, after: string]
}

interface Results
  extends McpResults,
    ApiResults,
    AttachmentResults,
    BriefingResults,
    BundleResults,
    HookResults,
    MissingResults,
    TrustResults,
    LibraryResults,
    VisionResults,
    ReviewResults,
    WorktreeResults {
  'session.status': SessionStatus
  'session.earlier': TranscriptPage
  'session.calls': CallRecord[]
  'check.read': LimitResults['check.read']
  'usage.read': LimitResults['usage.read']
  'sandbox.status': SandboxStatus
  'rules.try': Trial
  'approvals.list': ListedApproval[]
  'project.read': ProjectSettings
  'project.update': ProjectSettings
  'session.fork': { session: string }
  /** Whether it saved memories, which stay. */
  'session.delete': { memories: boolean }
  /** Whether to go on. */
  'session.confirm-delete': boolean
  /** The file, or null when the dialog was dismissed. */
  'dialog.export': string | null
  'search.messages': SearchHit[]
  'search.files': string[]
  'search.prompts': string[]
  'session.start': { session: string }
  /** Null when the dialog was dismissed. */
  'dialog.pick-folder': string | null
  'dialog.pick-model': string | null
}

export type ResultOf<Type extends CommandType> = Type extends keyof Results ? Results[Type] : undefined
export type Reply<Value> = { ok: true; value: Value } | { ok: false; error: ErrorData }

/** `window.flotilla`. */
export interface Bridge {
  send<C extends Command>(command: C): Promise<Reply<ResultOf<C['type']>>>
  /** Where a dropped or pasted file is on disk. Empty for one that is only in memory. */
  pathOf(file: File): string
  /** Returns a function that ends the subscription. */
  subscribe(listener: (push: Push) => void): () => void
}
