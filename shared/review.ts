/** What a session has changed in its folder, and the ways to take it back. */

import { z } from 'zod'
import { id, path } from './command-parts.ts'
import { textSchema } from './input-limits.ts'
import type { SessionState } from './session-state.ts'
import { counted } from './wording.ts'

/** What the file history keeps of commands' changes. A file tool's change is always kept. */
export const HISTORY_LIMITS = {
  fileBytes: 20_000_000,
  /** Copied at one look at the folder, smallest files first. */
  scanBytes: 250_000_000,
  entries: 50_000,
  /** Of one command. */
  changes: 5_000,
}

/** One state of a file. A link's content is its target. */
export interface Version {
  hash: string
  size: number
  mode: number | 'link'
  /** It was past a limit, so only its size and time are known. */
  uncopied?: true
}

/** Null stands for no file. */
export interface PathChange {
  /** Relative to the session's folder, with forward slashes, when inside it; else absolute. */
  path: string
  before: Version | null
  after: Version | null
  /** Somebody else may have made it. */
  unsure?: true
  /** It is a command's only because it happened while that ran, so it could be the user's. */
  inferred?: true
}

export interface ChangeStat {
  files: number
  added: number
  removed: number
}

/** What an undone rewind gives back to the session's state. */
export type ConversationPlace = Pick<
  SessionState,
  'frameId' | 'headId' | 'task' | 'contextTokens' | 'contextParts' | 'bucket' | 'deadlineTold' | 'reports'
>

export type ReviewEvent =
  | {
      type: 'files-changed'
      changes: PathChange[]
      /** Those that were made. */
      folders: string[]
      /** The last message when the call began, so that a job's changes stay with the task that started it. */
      cause: string | null
      /** What could not be recorded, in words for the user. */
      gap?: string
    }
  /** The changes of the session and its descendants, taken together. */
  | { type: 'files-counted'; stat: ChangeStat }
  /** The user has put files back. `tell`: the conversation still has them as they were. */
  | {
      type: 'files-restored'
      undoId: string
      by: 'revert' | 'rewind' | 'undo'
      changes: PathChange[]
      tell: boolean
      /** The position in the log from which these files' changes were taken back. */
      since: number
    }
  | { type: 'rewind-undone'; undoId: string; conversation: ConversationPlace | null }

/** Files that the user has put back, which the model hears of before the next prompt. */
export interface Untold {
  undoId: string
  paths: string[]
}

export function reviewChangeOf({ untold }: SessionState, event: ReviewEvent): Partial<SessionState> {
  switch (event.type) {
    case 'files-changed':
      return {}
    case 'files-counted':
      return { changes: event.stat.files > 0 ? event.stat : null }
    case 'files-restored': {
      const entry = { undoId: event.undoId, paths: event.changes.map(({ path }) => path) }
      return event.tell ? { untold: [...untold, entry] } : {}
    }
    case 'rewind-undone':
      return { ...event.conversation, untold: untold.filter(({ undoId }) => undoId !== event.undoId) }
  }
}

export interface ChangedFile {
  path: string
  status: 'created' | 'deleted' | 'changed'
  added: number
  removed: number
  /** What lines cannot say: that it is binary, a link or too large, or has another mode. */
  remark: string | null
  /** Whether it has lines to show. */
  text: boolean
  unsure: boolean
  /** Changes when its diff does. */
  revision: string
}

export interface ChangeList {
  files: ChangedFile[]
  gaps: string[]
}

/**
 * - `clean`: nobody has changed the file since. `merged`: others have, at other lines, which stay.
 * - `overlap`: others' changes would be lost. `unsure`: the change itself may be somebody else's.
 * - `blocked`: it cannot be put back.
 */
export type UndoVerdict = 'clean' | 'merged' | 'overlap' | 'unsure' | 'blocked'

export interface UndoFile {
  path: string
  action: 'restore' | 'recreate' | 'delete'
  verdict: UndoVerdict
  inferred: boolean
  /** Why it is blocked. */
  reason?: string
}

export interface UndoPreview {
  files: UndoFile[]
  gaps: string[]
  /** The prompt to rewind to. */
  prompt: { messageId: string; text: string } | null
  /** How many prompts would leave the conversation. */
  prompts: number
}

export interface Undone {
  undoId: string
  /** The words of the prompt that has left the conversation, or has come back to it. */
  prompt: string | null
}

/** Such a file is put back only once the user has said so. */
export function isRisky({ verdict }: UndoFile): boolean {
  return verdict === 'overlap' || verdict === 'unsure'
}

const MAX_UNDO_FILES = 100_000
export const MAX_COMMENT_CHARS = 20_000

const undoTargetSchema = z.discriminatedUnion('kind', [
  /** Rewinds to before a prompt. Null is the last one. */
  z.object({ kind: z.literal('prompt'), messageId: id.nullable() }),
  z.object({ kind: z.literal('file'), path }),
  /** Undoes a rewind or a revert. */
  z.object({ kind: z.literal('undo'), undoId: id }),
])
export type UndoTarget = z.infer<typeof undoTargetSchema>

const undoChoiceSchema = z.object({
  /** For a prompt. */
  scope: z.enum(['both', 'files', 'conversation']).default('both'),
  /** Files that stay as they are, and risky files that are put back all the same. */
  skip: z.array(path).max(MAX_UNDO_FILES).default([]),
  force: z.array(path).max(MAX_UNDO_FILES).default([]),
})
export type UndoChoice = z.infer<typeof undoChoiceSchema>

const commentSchema = z.object({
  id,
  path,
  /** A removed line has its number in the old file. */
  removed: z.boolean(),
  line: z.int().min(0),
  code: z.string().max(1_000),
  text: textSchema('comment', MAX_COMMENT_CHARS),
})
export type LineComment = z.infer<typeof commentSchema>

export const reviewCommands = [
  z.object({ type: z.literal('review.changes'), session: id }),
  z.object({ type: z.literal('review.diff'), session: id, path }),
  /** Opens a changed file in the user's editor. */
  z.object({ type: z.literal('review.open'), session: id, path, line: z.int().min(1).optional() }),
  z.object({ type: z.literal('review.comments'), session: id }),
  /** Keeps the comments that have not been sent. */
  z.object({
    type: z.literal('review.save-comments'),
    session: id,
    comments: z
      .array(commentSchema)
      .max(1_000, 'A review has at most 1,000 comments. Send these before you write more.'),
  }),
  z.object({ type: z.literal('undo.preview'), session: id, target: undoTargetSchema }),
  /** Changes nothing if a risky file is neither skipped nor forced. */
  z.object({
    type: z.literal('undo.apply'),
    session: id,
    target: undoTargetSchema,
    choice: undoChoiceSchema,
  }),
] as const

export interface ReviewResults {
  'review.changes': ChangeList
  /** Unified hunks with no file header. */
  'review.diff': string
  'review.comments': LineComment[]
  'undo.preview': UndoPreview
  'undo.apply': Undone
}

/** The prompt that a review's comments make. */
export function commentsPrompt(comments: readonly LineComment[]): string {
  const parts = comments
    .toSorted((a, b) => a.path.localeCompare(b.path) || a.line - b.line)
    .map(({ path, line, removed, code, text }) => {
      const quote = code.trim() && `\n> ${code.trim()}`
      return `${path}, ${removed ? 'removed line' : 'line'} ${line}:${quote}\n${text.trim()}`
    })
  return ['Address these comments on your changes.', ...parts].join('\n\n')
}

/** One line for a rewind's or a revert's row. */
export function describeRewind(row: { by: 'revert' | 'rewind'; paths: string[]; prompts: number }): string {
  const { by, paths, prompts } = row
  if (by === 'revert') return `Reverted ${paths.join(', ')}`
  return `Rewound ${[prompts > 0 && counted(prompts, 'prompt'), paths.length > 0 && counted(paths.length, 'file')].filter(Boolean).join(' and ')}`
}
