/** Commands of the user's that hear of a session's events, and may answer. */

import { z } from 'zod'
import { id } from './command-parts.ts'
import type { ExtensionEntry } from './extensions.ts'
import { toolListSchema } from './input-limits.ts'

export const HOOK_EVENTS = [
  'session_start',
  'before_task',
  'before_turn',
  'generation_progress',
  'after_turn',
  'before_tool_call',
  'after_tool_call',
  'ask',
  'after_task',
] as const
export type HookEvent = (typeof HOOK_EVENTS)[number]

export type HookAction = 'notify' | 'ask' | 'steer' | 'deny' | 'cut' | 'stop'

export const ACTIONS_AT: Record<HookEvent, HookAction[]> = {
  session_start: ['notify', 'ask', 'steer', 'stop'],
  before_task: ['notify', 'ask', 'steer', 'stop'],
  before_turn: ['notify', 'ask', 'steer', 'stop'],
  generation_progress: ['notify', 'steer', 'cut', 'stop'],
  after_turn: ['notify', 'ask', 'steer', 'stop'],
  before_tool_call: ['notify', 'ask', 'steer', 'deny', 'stop'],
  after_tool_call: ['notify', 'ask', 'steer', 'deny', 'stop'],
  ask: ['notify', 'steer', 'deny', 'stop'],
  after_task: ['notify'],
}

export const DEFAULT_TIMEOUT_SECS = 10
export const MAX_HOOKS = 100

const ID = { error: 'must be one line of up to 100 characters', abort: true }
const TIMEOUT = { error: 'must be from 0.1 to 600 seconds' }
const PRIORITY = { error: 'must be a whole number from -1000 to 1000' }

export const hookSchema = z.strictObject({
  id: z
    .string()
    .max(100, ID)
    .regex(/^\S(\P{Cc}*\S)?$/u, ID),
  event: z.enum(HOOK_EVENTS, { error: `must be one of ${HOOK_EVENTS.join(', ')}` }),
  command: z
    .string({ error: 'is missing' })
    .min(1, { error: 'is missing' })
    .max(10_000, { error: 'is longer than 10,000 characters', abort: true })
    .regex(/^(?:[^\p{Cc}]|[\n\t])*$/u, { error: 'has a control character. Put it in single quotes' }),
  tool: toolListSchema.min(1, { error: 'is empty. Name a tool, or remove it for all' }).optional(),
  /** The highest runs first. By default 0. */
  priority: z.int(PRIORITY).min(-1000, PRIORITY).max(1000, PRIORITY).optional(),
  timeout_secs: z.number(TIMEOUT).min(0.1, TIMEOUT).max(600, TIMEOUT).optional(),
  /** When it fails, the call is denied. */
  required: z.boolean({ error: 'must be true or false' }).optional(),
})

export type Hook = z.infer<typeof hookSchema>

export function isToolEvent(event: HookEvent): boolean {
  return event === 'before_tool_call' || event === 'after_tool_call'
}

/** Such as "before_tool_call of shell, required". */
export function describeWhen({ event, tool, priority, timeout_secs, required }: Hook): string {
  const parts = [
    event + (tool ? ` of ${tool.join(', ')}` : ''),
    required && 'required',
    priority && `priority ${priority}`,
    timeout_secs && `up to ${timeout_secs} s`,
  ]
  return parts.filter(Boolean).join(' · ')
}

/** What a hook did in a session. */
export interface HookDeed {
  hook: string
  on: HookEvent
  /** `failed` was skipped. A required hook's failure is a `deny`. */
  action: HookAction | 'failed'
  message: string
}

export type HookActedEvent = { type: 'hook-acted' } & HookDeed

export const DEED_WORDS: Record<HookDeed['action'], string> = {
  notify: 'said',
  ask: 'asked',
  steer: 'told the model',
  deny: 'denied',
  cut: 'cut the reply',
  stop: 'stopped the task',
  failed: 'failed and was skipped',
}

export function describeDeed({ hook, action, message }: HookDeed): string {
  return `Hook ${hook} ${DEED_WORDS[action]}: ${message}`
}

export interface HookRun {
  at: number
  ms: number
  /** The session's title. */
  session: string
  actions: HookAction[]
  error: string | null
  /** An estimate of what its answer put before the model. */
  tokens: number
}

export interface HookEntry extends ExtensionEntry {
  /** Null for a file that cannot be read. */
  hook: Hook | null
  /** Since the app started, newest first. */
  runs: HookRun[]
}

export const hookCommands = [
  z.object({ type: z.literal('hooks.list'), project: z.string().min(1).max(32_768).nullable() }),
  /** Writes it to `config.yaml`, in place of the one named by `replaces` or else at the end. */
  z.object({ type: z.literal('hooks.save'), hook: hookSchema, replaces: id.optional() }),
  z.object({ type: z.literal('hooks.remove'), id }),
] as const

export interface HookResults {
  'hooks.list': HookEntry[]
}
