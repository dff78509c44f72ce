/** What the command line and the app say to each other: one JSON object a line. */

import { z } from 'zod'
import manifest from '../../package.json' with { type: 'json' }
import { askAnswerSchema } from '../../shared/asks.ts'
import { MAX_ATTACHMENTS } from '../../shared/attachments.ts'
import { memoryChoicesSchema } from '../../shared/briefing.ts'
import type { ErrorData } from '../../shared/errors.ts'
import type { LoggedEvent, Progress } from '../../shared/events.ts'
import { MAX_LINE_CHARS, MAX_PROMPT_CHARS, textSchema } from '../../shared/input-limits.ts'
import { MARKS } from '../../shared/rail.ts'
import { modeSchema, settingsPatchSchema } from '../../shared/settings.ts'
import { repositorySchema, type Worktree, worktreeCommandSchema } from '../../shared/worktree.ts'
import { limitFlagsSchema } from '../limits/flags.ts'

export const VERSION: string = manifest.version

export const MAX_GREETING_BYTES = 1024
/** JSON takes at most six bytes for a character of the prompt. */
export const MAX_REQUEST_BYTES = 8 * MAX_PROMPT_CHARS
export const MAX_UPDATE_BYTES = 64 * 2 ** 20

const name = z.string().max(MAX_LINE_CHARS)

/** The greetings never change, so that any two versions can find out that they differ. */
export const helloSchema = z.object({ secret: z.string() })
export const welcomeSchema = z.object({ proof: z.string(), version: z.string().max(100) })

export const taskSchema = z.object({
  text: textSchema('prompt', MAX_PROMPT_CHARS),
  /** Absolute paths, which the owner reads. */
  images: z.array(name).max(MAX_ATTACHMENTS).optional(),
  /** Absolute. For a session that exists, it and `kind` are only checked. */
  project: name.optional(),
  kind: name.optional(),
  worktree: repositorySchema.optional(),
  session: name.optional(),
  mode: modeSchema.optional(),
  settings: settingsPatchSchema,
  limits: limitFlagsSchema.optional(),
  memories: memoryChoicesSchema.optional(),
  apiKey: textSchema('key in FLOTILLA_API_KEY', MAX_LINE_CHARS, 'Check it.').optional(),
})
export type TaskRequest = z.infer<typeof taskSchema>

export const requestSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('run'), task: taskSchema }),
  z.object({ type: z.literal('answer'), session: name, askId: name, answer: askAnswerSchema }),
  z.object({ type: z.literal('stop') }),
  z.object({ type: z.literal('marks') }),
  z.object({ type: z.literal('note'), session: name, text: name, id: name.optional() }),
  z.object({ type: z.literal('worktree'), command: worktreeCommandSchema }),
])
export type Request = z.infer<typeof requestSchema>
/** What can be done to a task once it is sent. */
export type Control = Extract<Request, { type: 'answer' | 'stop' }>

/** The app's own records. It has proved who it is and its version, so only their outline is checked. */
function outlined<Value>(shape: z.ZodRawShape): z.ZodType<Value> {
  const outline = z.object(shape)
  return z.custom<Value>((value) => outline.safeParse(value).success)
}

const refusedSchema = z.object({
  type: z.literal('refused'),
  error: outlined<ErrorData>({ kind: z.string(), message: z.string() }),
})

/** The answer to a note. It is not `stored` if the session has had its id. */
export const notedSchema = z.discriminatedUnion('type', [
  refusedSchema,
  z.object({ type: z.literal('noted'), stored: z.boolean() }),
])
export type Noted = z.infer<typeof notedSchema>

export const updateSchema = z.discriminatedUnion('type', [
  refusedSchema,
  /** Comes before all else. `queued`: the session has other work to do first. */
  z.object({
    type: z.literal('accepted'),
    session: name,
    promptId: name,
    queued: z.boolean(),
    worktree: outlined<Worktree>({ folder: name }).nullish(),
  }),
  /** The answer to a worktree command. */
  z.object({ type: z.literal('done'), value: z.unknown() }),
  /** `child` is the title of the descendant whose ask this is. */
  z.object({
    type: z.literal('event'),
    session: name,
    child: z.string().optional(),
    event: outlined<LoggedEvent>({ type: z.string(), at: z.number() }),
  }),
  z.object({ type: z.literal('progress'), progress: outlined<Progress>({ phase: z.string() }).nullable() }),
])
export type Update = z.infer<typeof updateSchema>

export const marksSchema = z.array(z.object({ id: name, mark: z.enum(MARKS), detail: z.string().nullable() }))
export type Marks = z.infer<typeof marksSchema>
