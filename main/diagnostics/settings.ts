import type { Settings } from '../../shared/settings.ts'

type Plain = number | boolean | null

/** The keys that hold a number, a switch or one of a few fixed words, and never text of the user's. */
type FixedKey = {
  [Key in keyof Settings]: Settings[Key] extends Plain | string
    ? string extends Settings[Key]
      ? never
      : Key
    : never
}[keyof Settings]

const SHOWN: FixedKey[] = [
  'context',
  'slots',
  'threads',
  'gpu',
  'flash_attention',
  'speculation',
  'saved_state_gb',
  'unload_minutes',
  'profile',
  'max_output',
  'temperature',
  'thinking',
  'thinking_budget',
  'max_input_tokens',
  'context_lines',
  'max_turns',
  'daily_tokens',
  'deadline_notice_secs',
  'mode',
  'theme',
  'titles',
  'recaps',
  'asleep_minutes',
  'notifications',
  'keep_awake',
  'pause_on_battery',
  'start_at_login',
  'api',
  'api_port',
  'api_infer_sessions',
]

/** A key that holds text says only whether it is set, and a list only how long it is. */
export function settingsDigest(settings: Settings): Record<string, Plain | string> {
  const wordOr = (value: string): string => ['auto', 'off'].find((word) => word === value) ?? 'set'
  return {
    ...Object.fromEntries(SHOWN.map((key) => [key, settings[key]])),
    model: settings.model && 'set',
    endpoint: settings.endpoint && 'set',
    vision_model: wordOr(settings.vision_model),
    editor: wordOr(settings.editor),
    quick_shortcut: wordOr(settings.quick_shortcut),
    children_hide: settings.children_hide.length,
    kinds: Object.keys(settings.kinds).length,
    rules: settings.rules.length,
    hooks: settings.hooks.length,
  }
}
