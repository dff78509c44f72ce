import { z } from 'zod'
import { hookSchema, MAX_HOOKS } from './hooks.ts'
import { MAX_LINE_CHARS, recordSchema, toolListSchema } from './input-limits.ts'
import { kindSchema } from './kinds.ts'
import { tokenCeilingSchema } from './limits.ts'
import { ruleSchema } from './rules.ts'

export const MODES = ['plan', 'ask', 'auto', 'unrestricted'] as const
export const modeSchema = z.enum(MODES)
export type Mode = z.infer<typeof modeSchema>

export const PROFILES = ['qwen-xml', 'hermes', 'gemma', 'harmony', 'generic'] as const
export type ProfileName = (typeof PROFILES)[number]

/** A whole number in a range, or `auto` to let Flotilla choose. */
function autoOr(min: number, max: number) {
  const error = `must be auto or a whole number from ${min} to ${max}`
  return z.union([z.literal('auto'), z.int({ error }).min(min, { error }).max(max, { error })], { error })
}

/** The keys of `config.yaml`. */
const fields = {
  /** A GGUF file's path or, with `endpoint`, the server's name for its model. */
  model: z.string().min(1).max(MAX_LINE_CHARS).nullable(),
  /** An OpenAI-style base URL. While it is set, it stands in for a local model. */
  endpoint: z
    .url({ protocol: /^https?$/, error: 'must be an http:// or https:// address' })
    .max(2_000)
    .nullable(),
  /** The window, in tokens for each slot. */
  context: autoOr(512, 4_194_304),
  slots: autoOr(1, 32),
  threads: autoOr(1, 256),
  gpu: z.boolean(),
  /** `auto` is on for a GPU, and off for a CPU. */
  flash_attention: z.enum(['auto', 'on', 'off']),
  /** Whether text that the model is copying is guessed ahead, where that measures faster. */
  speculation: z.boolean(),
  /** The most disk that saved model state may take. 0 saves none. */
  saved_state_gb: z.number().min(0).max(10_000),
  /** An idle model is unloaded after this long. 0 keeps it. */
  unload_minutes: z.int().min(0).max(100_000),
  profile: z.enum(['auto', ...PROFILES]),
  /** The library's model that describes images, by path or name, or `auto` or `off`. */
  vision_model: z.string().trim().min(1).max(32_768),
  max_output: autoOr(16, 1_048_576),
  temperature: z.union([z.literal('auto'), z.number().min(0).max(2)], {
    error: 'must be auto or a number from 0 to 2',
  }),
  thinking: z.boolean(),
  /** The most tokens in one thought. `auto` is half of the output cap. */
  thinking_budget: autoOr(16, 1_048_576),
  /** A budget for the prompt, where the window less the output cap is too much. */
  max_input_tokens: tokenCeilingSchema.nullable(),
  /** Whether the model is told as its context fills. */
  context_lines: z.boolean(),
  max_turns: z.int().min(1).max(100_000),
  /** The ceiling on the spend of all sessions in one UTC day. */
  daily_tokens: tokenCeilingSchema.nullable(),
  /** The model is told of a deadline when a tenth of it is left, and at most this much. 0 tells it nothing. */
  deadline_notice_secs: z.int().min(0).max(100_000),
  /** The mode that a new session starts in. */
  mode: modeSchema,
  theme: z.enum(['system', 'light', 'dark']),
  /** The command that opens a changed file, with `{file}` and `{line}` where they go, or `auto` to look for one. */
  editor: z.string().trim().min(1).max(2_000),
  /** Whether the model shortens a long first prompt into a title. */
  titles: z.boolean(),
  /** Whether a recap greets the user on a session whose work ended unseen. */
  recaps: z.boolean(),
  /** An idle, unmarked session is asleep after this long. */
  asleep_minutes: z.int().min(1).max(100_000),
  notifications: z.boolean(),
  /** Whether the machine is kept awake while tasks run. */
  keep_awake: z.boolean(),
  /** Whether the tasks of sessions that are not shown wait while the machine is on battery. */
  pause_on_battery: z.boolean(),
  start_at_login: z.boolean(),
  /** Whether the app serves the local API. */
  api: z.boolean(),
  /** 0 takes any that is free. */
  api_port: z.int().min(0).max(65_535),
  /** Whether a call with no session id joins the session whose prompt it continues. */
  api_infer_sessions: z.boolean(),
  /** The accelerator that opens the quick box from anywhere, or `off`. */
  quick_shortcut: z.string().min(1).max(100),
  /** Tools that no child inherits. */
  children_hide: toolListSchema,
  kinds: recordSchema(z.string().max(120), kindSchema, 100),
  rules: z.array(ruleSchema).max(1_000),
  hooks: z.array(hookSchema).max(MAX_HOOKS),
}

export const settingsSchema = z.object(fields)
export const settingsPatchSchema = settingsSchema.partial()
export type Settings = z.infer<typeof settingsSchema>
export type SettingsPatch = z.infer<typeof settingsPatchSchema>

export const DEFAULT_SETTINGS: Settings = {
  model: null,
  endpoint: null,
  context: 'auto',
  slots: 'auto',
  threads: 'auto',
  gpu: true,
  flash_attention: 'auto',
  speculation: true,
  saved_state_gb: 10,
  unload_minutes: 15,
  profile: 'auto',
  vision_model: 'auto',
  max_output: 'auto',
  temperature: 'auto',
  thinking: true,
  thinking_budget: 'auto',
  max_input_tokens: null,
  context_lines: true,
  max_turns: 100,
  daily_tokens: null,
  deadline_notice_secs: 300,
  mode: 'auto',
  theme: 'system',
  editor: 'auto',
  titles: true,
  recaps: true,
  asleep_minutes: 30,
  notifications: true,
  keep_awake: true,
  pause_on_battery: false,
  start_at_login: false,
  api: false,
  api_port: 7717,
  api_infer_sessions: false,
  quick_shortcut: 'CommandOrControl+Shift+Space',
  children_hide: [],
  kinds: {},
  rules: [],
  hooks: [],
}
