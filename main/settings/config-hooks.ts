/** The `hooks` key, in `config.yaml` and in a project's or a bundle's `hooks.yaml`. */

import { type Document, isScalar, isSeq, type Pair, type Scalar, YAMLSeq } from 'yaml'
import { FlotillaError } from '../../shared/errors.ts'
import { type Hook, hookSchema, isToolEvent, MAX_HOOKS } from '../../shared/hooks.ts'
import { ruleProblem } from '../../shared/rules.ts'
import { nodeFor } from './config-document.ts'
import { isEmpty, keyOf, quoted, type Reading, readTools, resolved } from './config-kinds.ts'
import { listToChange, openItem, readItems, removeItem, typedText, unknownField } from './config-lists.ts'
import { nearestKey } from './nearest-key.ts'

const FIELDS = Object.keys(hookSchema.shape)
const OTHER_NAMES = new Map([
  ['name', 'id'],
  ['on', 'event'],
  ['run', 'command'],
  ['tools', 'tool'],
  ['timeout', 'timeout_secs'],
])
const EXAMPLE = '- {id: done, event: after_task, command: say done}'

export function readHooks(pair: Pair, reading: Reading): Hook[] {
  return readItems(pair, reading, {
    noun: 'hook',
    example: EXAMPLE,
    read: readHook,
    problemAfter: placeProblem,
  })
}

/** Why these hooks could not be read back, or null if they could. */
export function hooksProblem(hooks: Hook[]): string | null {
  const problems = hooks.map((hook, at) => hookProblem(hook)?.[1] ?? placeProblem(hook, hooks.slice(0, at)))
  return problems.find((problem) => problem !== null) ?? null
}

export function saveHook(document: Document, hook: Hook, replaces?: string): void {
  const list = listToChange(document, 'hooks')
  const index = replaces === undefined ? list.items.length : indexOf(document, list, replaces)
  list.items[index] = nodeFor(hook, list.items[index])
}

export function removeHook(document: Document, id: string): void {
  const found = document.get('hooks', true)
  const list = isSeq(found) ? found : new YAMLSeq()
  removeItem(list, indexOf(document, list, id))
}

function indexOf(document: Document, list: YAMLSeq, id: string): number {
  const index = list.items.findIndex((item, at) => readHook(item, at, { document, refuse() {} })?.id === id)
  if (index < 0) throw new FlotillaError('input', `config.yaml has no hook ${quoted(id)}.`)
  return index
}

function placeProblem({ id }: Hook, earlier: Hook[]): string | null {
  if (earlier.length >= MAX_HOOKS) return `A file can have up to ${MAX_HOOKS} hooks.`
  return earlier.some((hook) => hook.id === id)
    ? `There is already a hook ${quoted(id)}. Give this one another id.`
    : null
}

function hookProblem({ id, event, tool, required }: Hook): [field: string, message: string] | null {
  if (required && !isToolEvent(event))
    return ['required', 'Only a hook on before_tool_call or after_tool_call can be required.']
  if (tool && !isToolEvent(event))
    return ['tool', 'tool only applies to a hook on before_tool_call or after_tool_call.']
  // A hook names tools as a rule does.
  return tool ? ruleProblem({ id, tool, verdict: 'deny' }) : null
}

function readHook(item: unknown, index: number, reading: Reading): Hook | null {
  const { node, refuse, wasRefused } = openItem(item, reading, 'hook', EXAMPLE)
  if (!node) return null

  const fields: Record<string, unknown> = { id: `hook-${index + 1}` }
  const keys = new Map<string, unknown>()
  for (const pair of node.items) {
    const written = keyOf(pair).toLowerCase().replaceAll('-', '_')
    const field = OTHER_NAMES.get(written) ?? written
    const value = resolved(pair.value, reading)
    if (keys.has(field)) refuse(pair.key, `${field} is set twice in this hook. Remove one of the two.`)
    keys.set(field, pair.key)
    if (!FIELDS.includes(field))
      refuse(pair.key, unknownField(pair, node.flow, 'hook', nearestKey(field, FIELDS)))
    else if (field === 'tool') fields.tool = readTools(pair, { ...reading, refuse }, { known: true })
    else if (isEmpty(value)) continue
    else if (!isScalar(value)) refuse(pair.key, `${field} must be one value. Put it in quotes.`)
    else if (String(value.value).includes('\uFFFD'))
      refuse(pair.key, `${field} has characters that cannot be read. Save the file as UTF-8.`)
    else fields[field] = typed(field, value)
  }
  if (wasRefused()) return null
  const { data: hook, error } = hookSchema.safeParse(fields)
  if (!hook) {
    const field = String(error.issues[0]?.path[0])
    return refuse(keys.get(field) ?? item, `A hook's ${field} ${error.issues[0]?.message}.`)
  }
  const problem = hookProblem(hook)
  return problem ? refuse(keys.get(problem[0]) ?? item, problem[1]) : hook
}

function typed(field: string, value: Scalar): unknown {
  const text = typedText(value).trim()
  const word = text.toLowerCase()
  if (field === 'event') return word.replace(/[ -]/g, '_')
  if (field === 'priority') return /^[+-]?\d+$/.test(word) ? Number(word) : word
  if (field === 'timeout_secs')
    return /^\d+(\.\d{1,2})? ?(s|secs?|seconds?)?$/.test(word) ? parseFloat(word) : word
  if (field !== 'required') return text
  return /^(true|yes|y|on|1)$/.test(word) || (/^(false|no|n|off|0)$/.test(word) ? false : word)
}
