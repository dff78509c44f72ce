import { BUILT_IN_KINDS, TOOL_NAMES } from '../../shared/kinds.ts'
import { DEFAULT_SETTINGS, MODES, PROFILES, type Settings } from '../../shared/settings.ts'

const COMMENTS: Record<keyof Settings, string> = {
  model: "A GGUF file (~ and paths relative to this folder work) or, with endpoint, the server's model.",
  endpoint: 'An OpenAI-style server to use instead of a local model, such as http://127.0.0.1:8080/v1',
  context: "The window, in tokens for each slot. auto: the model's own up to 32768, lowered to fit memory.",
  slots: 'How many sessions the local model serves at once. auto: up to 4, as memory allows.',
  threads: 'CPU threads for the local model. auto: the cores really available.',
  gpu: 'false keeps the local model on the CPU.',
  flash_attention: 'on or off. auto: whichever measures faster on this model and machine.',
  speculation: 'Whether text that the model is copying is guessed ahead, where that measures faster.',
  saved_state_gb: 'The most disk, in GB, for the model state that spares sessions a re-read. 0 saves none.',
  unload_minutes: 'A local model is unloaded after this many idle minutes. 0 keeps it loaded.',
  profile: `How the local model writes tool calls: ${PROFILES.join(', ')}. auto: from its template.`,
  vision_model:
    "The library's model that describes images, or off for OCR alone. auto: the session's own, or a small one.",
  max_output: 'The most tokens in one reply. auto: a quarter of the window, at most 4096.',
  temperature: "From 0 to 2. auto: the profile's or the server's own.",
  thinking: 'false asks the model to answer without thoughts.',
  thinking_budget: 'The most tokens in one thought. auto: half of the output cap.',
  max_input_tokens:
    'A conversation is compacted at this many tokens. null: at the window less the output cap.',
  context_lines: 'Whether the model is told when its context is 40, 60 and 80% full.',
  max_turns: 'A task stops after this many model calls.',
  daily_tokens:
    'The most tokens, input and output, that all sessions may spend in one UTC day. null: no ceiling.',
  deadline_notice_secs:
    'The model is told of a deadline with a tenth of it left, and at most this. 0: never.',
  mode: `The mode that a new session starts in: ${MODES.join(', ')}.`,
  theme: 'system, light or dark.',
  editor:
    'The command that opens a changed file, such as code --goto {file}:{line}. auto: one that is found.',
  titles: 'Whether the model shortens a long first prompt into a title.',
  recaps: 'Whether a recap greets you on a session whose work ended while it was not shown.',
  asleep_minutes: 'An idle session with no mark is asleep after this many minutes.',
  notifications: 'Whether the system tells you when a session that is not shown asks, fails or finishes.',
  keep_awake: 'Whether the machine is kept awake while tasks run.',
  pause_on_battery: 'Whether the tasks of sessions that are not shown wait while the machine is on battery.',
  start_at_login: 'Whether Flotilla starts when you log in.',
  quick_shortcut: 'The keys that open the quick box from anywhere, or off.',
  api: 'Whether other programs on this machine may use the model. The token is in Settings.',
  api_port: "The local API's port on 127.0.0.1. 0: any that is free.",
  api_infer_sessions: 'Whether an API call with no session id joins the session whose prompt it continues.',
  children_hide: `Tools that no child inherits, out of ${TOOL_NAMES.join(', ')}.`,
  rules: [
    'What agents may do: allow, ask or deny. The strictest rule that matches wins. For example:',
    'rules:',
    '- {id: no-push, tool: shell, command: "^git push", verdict: deny, reason: "I push myself"}',
    '- {id: migrations, tool: [write, edit], path: "db/migrations/**", verdict: ask}',
  ].join('\n# '),
  hooks: [
    'Commands that get an event as JSON on standard input, and may answer in JSON. For example:',
    'hooks:',
    '- {id: guard, event: before_tool_call, tool: shell, command: ~/bin/guard, required: true}',
  ].join('\n# '),
  kinds: [
    `Your own kinds of session, beside ${Object.keys(BUILT_IN_KINDS).join(', ')}. For example:`,
    'kinds:',
    '  reviewer:',
    '    description: Reviews a change, and edits nothing.',
    '    hide: [write, edit]',
    '    instructions: Name each problem with its file and line.',
  ].join('\n# '),
}

/** `kinds`, `rules` and `hooks` are left empty, so that one can be typed straight below. */
function defaultLine(key: keyof Settings): string {
  if (key === 'kinds' || key === 'rules' || key === 'hooks') return `${key}:`
  return `${key}: ${key === 'children_hide' ? '[]' : DEFAULT_SETTINGS[key]}`
}

/** A new `config.yaml`. Every key is there, so that a change lands under its comment. */
export const TEMPLATE: string = [
  "# Flotilla's settings. The Settings screen edits this file too, and keeps your comments.\n",
  ...Object.entries(COMMENTS).map(
    ([key, comment]) => `# ${comment}\n${defaultLine(key as keyof Settings)}\n`,
  ),
].join('\n')
