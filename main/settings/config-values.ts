/** Reads the settings out of a document, key by key, so that one bad line costs only itself. */

import { isMap, isNode, isScalar, type Pair, Scalar } from 'yaml'
import type { ZodError } from 'zod'
import { excessOf } from '../../shared/input-limits.ts'
import { parseCount } from '../../shared/quantities.ts'
import { DEFAULT_SETTINGS, MODES, PROFILES, type Settings, settingsSchema } from '../../shared/settings.ts'
import { type ConfigDocument, NULL_WORDS, type Problem } from './config-document.ts'
import { hooksProblem, readHooks } from './config-hooks.ts'
import { keyOf, kindsProblem, quoted, type Reading, readKinds, readTools, resolved } from './config-kinds.ts'
import { readRules, rulesProblem } from './config-rules.ts'
import { nearestKey } from './nearest-key.ts'

type Key = keyof Settings

const KEYS = Object.keys(DEFAULT_SETTINGS)

/** For the keys whose schema has no message of its own. */
const EXPECTED: Partial<Record<Key, string>> = {
  model: "must be a GGUF file's path or a server's name for its model",
  max_turns: 'must be a whole number from 1 to 100000',
  profile: `must be one of auto, ${PROFILES.join(', ')}`,
  mode: `must be one of ${MODES.join(', ')}`,
  theme: 'must be one of system, light, dark',
  editor: "must be auto or an editor's command",
  asleep_minutes: 'must be a whole number from 1 to 100000',
  unload_minutes: 'must be a whole number from 0 to 100000',
  deadline_notice_secs: 'must be a whole number from 0 to 100000',
  saved_state_gb: 'must be a number from 0 to 10000',
  flash_attention: 'must be one of auto, on, off',
  quick_shortcut: 'must be off or keys such as Control+Shift+Space',
  children_hide: 'must be a list of tools',
}

export function readValues({ document, syntaxProblems, lineAt }: ConfigDocument): {
  settings: Settings
  problems: Problem[]
} {
  const settings = { ...DEFAULT_SETTINGS }
  const problems: Problem[] = []
  const lineOf = (node: unknown): number => lineAt((isNode(node) && node.range?.[0]) || 0)
  const reading: Reading = { document, refuse: (at, message) => problems.push({ line: lineOf(at), message }) }
  for (const pair of isMap(document.contents) ? document.contents.items : []) {
    if (!syntaxProblems.some(({ line }) => line === lineOf(pair.key))) readPair(settings, pair, reading)
  }
  return { settings, problems: [...syntaxProblems, ...problems] }
}

/** Why the value does not suit the key, or null if it does. */
export function valueProblem(key: string, value: unknown): string | null {
  if (!isKey(key)) return unknownKey(key)
  const { error } = settingsSchema.shape[key].safeParse(value)
  if (!error && key === 'hooks') return hooksProblem(settingsSchema.shape.hooks.parse(value))
  if (!error && key === 'rules') return rulesProblem(settingsSchema.shape.rules.parse(value))
  if (!error) return key === 'kinds' ? kindsProblem(settingsSchema.shape.kinds.parse(value)) : null
  if (typeof DEFAULT_SETTINGS[key] === 'boolean') return `${key} must be true or false`
  return excessIn(key, error) ?? `${key} ${EXPECTED[key] ?? error.issues[0]?.message}`
}

function excessIn(key: Key, error: ZodError | undefined): string | null {
  const issue = error?.issues.find(excessOf)
  return issue ? `${[key, ...issue.path].join('.').slice(0, 100)} ${excessOf(issue)}` : null
}

function readPair(settings: Settings, pair: Pair, reading: Reading): void {
  const key = keyOf(pair)
  if (key === 'children_hide') settings.children_hide = readTools(pair, reading)
  else if (key === 'rules') settings.rules = readRules(pair, reading)
  else if (key === 'hooks') settings.hooks = readHooks(pair, reading)
  else if (key === 'kinds') settings.kinds = readKinds(pair, reading)
  else {
    const message = isKey(key) ? assign(settings, key, resolved(pair.value, reading)) : unknownKey(key)
    if (message) reading.refuse(pair.key, message)
    return
  }
  // The readers of these keys look at one entry at a time.
  const excess = excessIn(key, settingsSchema.shape[key].safeParse(settings[key]).error)
  if (excess) reading.refuse(pair.key, `${excess}.`)
}

function isKey(key: string): key is Key {
  return KEYS.includes(key)
}

function assign(settings: Settings, key: Key, node: unknown): string | null {
  if (node === null) return null
  if (!isScalar(node)) return `${valueProblem(key, undefined)}, written on the same line as its key.`
  const text = String(node.value).trim()
  if (text === '' || (node.type === Scalar.PLAIN && isUnset(key, text))) return null
  if (text.includes('\uFFFD')) return `${key} has characters that cannot be read. Save the file as UTF-8.`
  const value = typed(key, text)
  const problem = valueProblem(key, value)
  if (problem) return `${problem}, not ${quoted(text)}.`
  Object.assign(settings, { [key]: value })
  return null
}

/** `gpu: none` and `max_turns: none` do not ask for the default. */
function isUnset(key: Key, text: string): boolean {
  return NULL_WORDS.test(text) && (DEFAULT_SETTINGS[key] === null || text.toLowerCase() !== 'none')
}

/** The value that text stands for under a key, which may still not suit it. */
export function typed(key: Key, text: string): unknown {
  if (key === 'model' || key === 'endpoint') return text
  const word = text.toLowerCase()
  if (key === 'daily_tokens' || key === 'max_input_tokens') return parseCount(word) ?? word
  if (key === 'editor') return word === 'auto' ? word : text
  if (key === 'quick_shortcut') return /^(off|none|false|no)$/.test(word) ? 'off' : text
  if (typeof DEFAULT_SETTINGS[key] === 'boolean' || key === 'flash_attention') {
    const [yes, no] = key === 'flash_attention' ? ['on', 'off'] : [true, false]
    if (/^(true|yes|y|on|1)$/.test(word)) return yes
    if (/^(false|no|n|off|0)$/.test(word)) return no
  }
  // To many people 4.000 is four thousand, so three decimals need a key or a number that is plainly small.
  if (key !== 'temperature' && /[1-9]\d*\.\d{3}$/.test(word)) return word
  return /^\+?(\d+(_\d+)*\.?\d*|\.\d+)(e[+-]?\d+)?$/.test(word) ? Number(word.replaceAll('_', '')) : word
}

function unknownKey(key: string): string {
  return `${quoted(key)} is not a setting. The nearest is "${nearestKey(key, KEYS)}": correct it, or remove the line.`
}
