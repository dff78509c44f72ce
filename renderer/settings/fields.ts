/** How each key of `config.yaml` shows in Settings. The model chooser sets `model` and `endpoint`; `kinds` and `rules` have lists. */

import { parseCount } from '../../shared/quantities.ts'
import {
  PROFILES,
  type Settings,
  type SettingsPatch,
  settingsPatchSchema,
  settingsSchema,
} from '../../shared/settings.ts'
import { CEILING_RULE, isNone } from '../ui/ceiling.ts'
import { MODE_TEXT } from '../ui/mode-text.ts'

export type FieldKey = Exclude<
  keyof Settings,
  'model' | 'endpoint' | 'vision_model' | 'kinds' | 'rules' | 'hooks'
>

const SECTIONS = [
  'Model',
  'Tasks',
  'Sessions',
  'Kinds',
  'Desktop',
  'Local engine',
  'Window',
  'Local API',
] as const

export type Field = { section: (typeof SECTIONS)[number]; label: string; hint: string } & (
  | { control: 'number' | 'ceiling' | 'text' | 'switch' | 'tools' }
  | { control: 'select'; options: [value: string, label: string][] }
)

export const PROFILE_LABELS: Record<(typeof PROFILES)[number], string> = {
  'qwen-xml': 'Qwen XML',
  hermes: 'Hermes JSON',
  gemma: 'Gemma 4',
  harmony: 'Harmony',
  generic: 'Generic',
}

export const FIELDS: Record<FieldKey, Field> = {
  context: {
    section: 'Model',
    label: 'Context window',
    hint: 'Tokens for each slot. A larger window takes more memory.',
    control: 'number',
  },
  max_output: {
    section: 'Model',
    label: 'Output cap',
    hint: 'Tokens for one turn. Auto is a quarter of the window, at most 4,096.',
    control: 'number',
  },
  temperature: {
    section: 'Model',
    label: 'Temperature',
    hint: 'From 0 to 2. Lower is more predictable.',
    control: 'number',
  },
  thinking: {
    section: 'Model',
    label: 'Thinking',
    hint: 'Lets a model that can think do so before it acts.',
    control: 'switch',
  },
  thinking_budget: {
    section: 'Model',
    label: 'Thinking budget',
    hint: 'Tokens for one thought. Auto is half of the output cap.',
    control: 'number',
  },
  max_input_tokens: {
    section: 'Model',
    label: 'Input ceiling',
    hint: 'Compacts a conversation at this many tokens, before the window fills.',
    control: 'ceiling',
  },
  mode: {
    section: 'Tasks',
    label: 'Default mode',
    hint: 'The mode that a new session starts in.',
    control: 'select',
    options: Object.entries(MODE_TEXT).map(([mode, { label }]) => [mode, label]),
  },
  max_turns: {
    section: 'Tasks',
    label: 'Turn cap',
    hint: 'A task stops after this many turns and offers to continue.',
    control: 'number',
  },
  daily_tokens: {
    section: 'Tasks',
    label: 'Daily ceiling',
    hint: 'Tokens that all sessions may spend in one UTC day, such as 5m.',
    control: 'ceiling',
  },
  deadline_notice_secs: {
    section: 'Tasks',
    label: 'Deadline notice',
    hint: 'The most seconds of warning that the model gets. 0 gives none.',
    control: 'number',
  },
  context_lines: {
    section: 'Tasks',
    label: 'Context lines',
    hint: 'Tells the model when its context is 40, 60 and 80% full.',
    control: 'switch',
  },
  titles: {
    section: 'Sessions',
    label: 'Automatic titles',
    hint: 'The model shortens a long first prompt into a title.',
    control: 'switch',
  },
  recaps: {
    section: 'Sessions',
    label: 'Recaps',
    hint: 'A few sentences on what a session did while you were away.',
    control: 'switch',
  },
  asleep_minutes: {
    section: 'Sessions',
    label: 'Asleep after',
    hint: 'Minutes until an idle session with no mark folds away.',
    control: 'number',
  },
  children_hide: {
    section: 'Sessions',
    label: 'Tools hidden from children',
    hint: 'A child inherits its parent’s tools, less those ticked here.',
    control: 'tools',
  },
  notifications: {
    section: 'Desktop',
    label: 'Notifications',
    hint: 'When a session that is not shown asks, fails or finishes.',
    control: 'switch',
  },
  keep_awake: {
    section: 'Desktop',
    label: 'Keep the computer awake',
    hint: 'While tasks run. The screen may still turn off.',
    control: 'switch',
  },
  pause_on_battery: {
    section: 'Desktop',
    label: 'Pause unseen work on battery',
    hint: 'A task waits until you show its session or plug in.',
    control: 'switch',
  },
  api: {
    section: 'Local API',
    label: 'Serve the local API',
    hint: 'Lets programs on this machine use the model, in OpenAI’s chat format.',
    control: 'switch',
  },
  api_port: {
    section: 'Local API',
    label: 'Port',
    hint: 'On 127.0.0.1 only. 0 takes any that is free.',
    control: 'number',
  },
  api_infer_sessions: {
    section: 'Local API',
    label: 'Infer sessions',
    hint: 'Groups calls that have no x-session-id by their prompts, and shows them on the rail.',
    control: 'switch',
  },
  start_at_login: {
    section: 'Desktop',
    label: 'Start at login',
    hint: 'Opens Flotilla when you log in to this computer.',
    control: 'switch',
  },
  quick_shortcut: {
    section: 'Desktop',
    label: 'Quick box shortcut',
    hint: 'Starts a task from any app. Type one such as Alt+Space, or off.',
    control: 'text',
  },
  slots: {
    section: 'Local engine',
    label: 'Slots',
    hint: 'How many sessions can use the model at once.',
    control: 'number',
  },
  threads: {
    section: 'Local engine',
    label: 'Threads',
    hint: 'Auto follows the cores that are available.',
    control: 'number',
  },
  gpu: {
    section: 'Local engine',
    label: 'Use the GPU',
    hint: 'When this computer has one.',
    control: 'switch',
  },
  flash_attention: {
    section: 'Local engine',
    label: 'Flash attention',
    hint: 'Auto measures both while the model is idle, and takes the faster.',
    control: 'select',
    options: [
      ['auto', 'Auto'],
      ['on', 'On'],
      ['off', 'Off'],
    ],
  },
  speculation: {
    section: 'Local engine',
    label: 'Speculation',
    hint: 'Guesses copied text ahead, where that measures faster.',
    control: 'switch',
  },
  saved_state_gb: {
    section: 'Local engine',
    label: 'Disk for saved state',
    hint: 'In GB. It spares sessions a re-read. 0 saves none.',
    control: 'number',
  },
  unload_minutes: {
    section: 'Local engine',
    label: 'Unload after',
    hint: 'Minutes until an idle model leaves memory. 0 keeps it.',
    control: 'number',
  },
  profile: {
    section: 'Local engine',
    label: 'Profile',
    hint: 'How the model writes turns, thoughts and tool calls.',
    control: 'select',
    options: [['auto', 'Auto'], ...PROFILES.map((name): [string, string] => [name, PROFILE_LABELS[name]])],
  },
  theme: {
    section: 'Window',
    label: 'Theme',
    hint: 'Light, dark, or the same as the system.',
    control: 'select',
    options: [
      ['system', 'System'],
      ['light', 'Light'],
      ['dark', 'Dark'],
    ],
  },
  editor: {
    section: 'Window',
    label: 'Editor',
    hint: 'The command that opens a changed file, such as zed. With auto, Flotilla looks for one.',
    control: 'text',
  },
}

/** What a number field's text stands for. Empty means auto; other text is left for the schema to refuse. */
export function readNumber(text: string): number | string {
  const word = text.trim().toLowerCase()
  if (word === '') return 'auto'
  // Only a ceiling is ever in millions, and elsewhere 5m may be meant as minutes.
  const grouped = word.endsWith('m') ? null : parseCount(word)
  return /^-?(\d+\.?\d*|\.\d+)$/.test(word) ? Number(word) : (grouped ?? word)
}

export function readTyped(key: FieldKey, text: string): number | string | null {
  const { control } = FIELDS[key]
  if (control === 'text') return text.trim() || 'off'
  if (control !== 'ceiling') return readNumber(text)
  return isNone(text) ? null : (parseCount(text) ?? text)
}

export function checkField(key: FieldKey, value: unknown): { patch: SettingsPatch } | { error: string } {
  const parsed = settingsPatchSchema.safeParse({ [key]: value }, { error: () => plainRule(key) })
  if (parsed.success) return { patch: parsed.data }
  const { label, control } = FIELDS[key]
  return { error: `${label} ${control === 'ceiling' ? CEILING_RULE : parsed.error.issues[0]?.message}.` }
}

/** Words for the schemas that bring none of their own. */
function plainRule(key: FieldKey): string {
  if (key === 'temperature') return 'must be auto or a number from 0 to 2'
  if (key === 'editor') return 'must be auto or a command'
  if (key === 'quick_shortcut') return 'must be off or a shortcut such as Alt+Space'
  if (key === 'saved_state_gb') return 'must be a number from 0 to 10000'
  if (
    key !== 'max_turns' &&
    key !== 'api_port' &&
    key !== 'asleep_minutes' &&
    key !== 'unload_minutes' &&
    key !== 'deadline_notice_secs'
  )
    return 'cannot take this value'
  const { minValue, maxValue } = settingsSchema.shape[key]
  return `must be a whole number from ${minValue} to ${maxValue}`
}
