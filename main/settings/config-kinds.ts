/** The two keys that are more than one value: a list of tools, and the user's kinds. */

import { isAlias, isMap, isNode, isScalar, isSeq, type Pair, Scalar } from 'yaml'
import { BUILT_IN_KINDS, type Kind, kindSchema, TOOL_NAMES } from '../../shared/kinds.ts'
import { isMcpPattern } from '../../shared/mcp.ts'
import { type ConfigDocument, NULL_WORDS } from './config-document.ts'
import { nearestKey } from './nearest-key.ts'

/** A document being read, and where its problems go. */
export interface Reading extends Pick<ConfigDocument, 'document'> {
  /** Reports a problem on the line where the node starts. */
  refuse(at: unknown, message: string): void
}

const FIELDS = Object.keys(kindSchema.shape)
const TOOLS: string[] = [...TOOL_NAMES]

export function quoted(text: string): string {
  return JSON.stringify(text.slice(0, 60))
}

export function keyOf({ key }: Pair): string {
  return String(isScalar(key) ? key.value : key)
}

export function resolved(node: unknown, { document }: Reading): unknown {
  return isAlias(node) ? (node.resolve(document) ?? node) : node
}

/** A block list, a flow list, or names with commas between. With `known`, a name must be a tool's. */
export function readTools(pair: Pair, reading: Reading, { known = false } = {}): string[] {
  const node = resolved(pair.value, reading)
  const names = new Set<string>()
  const form = `${keyOf(pair)} must be a list of tools, such as [shell, write]`
  for (const written of isEmpty(node) ? [] : isSeq(node) ? node.items : [node]) {
    const item = resolved(written, reading)
    const at = isSeq(node) && isNode(written) ? written : pair.key
    if (!isScalar(item)) reading.refuse(at, `${form}.`)
    for (const name of isScalar(item) ? namesIn(String(item.value)) : []) {
      const problem = known
        ? toolProblem(name)
        : /^[\w.:/-]+$/.test(name) || isMcpPattern(name)
          ? null
          : `${form}, not ${quoted(name)}.`
      if (problem) reading.refuse(at, problem)
      else names.add(name)
    }
  }
  return [...names]
}

/** A kind with a problem is left out whole, since part of one could allow more than was meant. */
export function readKinds(pair: Pair, reading: Reading): Record<string, Kind> {
  const node = resolved(pair.value, reading)
  const kinds: Record<string, Kind> = {}
  if (!isMap(node) && !isEmpty(node))
    reading.refuse(pair.key, 'kinds must hold one indented "name:" for each kind, with its fields below it.')
  for (const entry of isMap(node) ? node.items : []) {
    let sound = true
    const kind = readKind(entry, {
      ...reading,
      refuse(at, message) {
        sound = false
        reading.refuse(at, message)
      },
    })
    if (sound) kinds[keyOf(entry)] = kind
  }
  return kinds
}

/** Why these kinds could not be read back, or null if they could. */
export function kindsProblem(kinds: Record<string, Kind>): string | null {
  const problems = Object.entries(kinds).flatMap(([name, { tools = [] }]) => [
    nameProblem(name),
    ...tools.map(toolProblem),
  ])
  return problems.find((problem) => problem !== null) ?? null
}

function readKind(entry: Pair, reading: Reading): Kind {
  const name = keyOf(entry)
  const node = resolved(entry.value, reading)
  const problem = nameProblem(name)
  if (problem) reading.refuse(entry.key, problem)
  else if (!isMap(node) && !isEmpty(node))
    reading.refuse(
      entry.key,
      `The kind ${quoted(name)} must have its fields indented below it: ${FIELDS.join(', ')}.`,
    )
  const kind: Kind = {}
  for (const pair of isMap(node) ? node.items : []) {
    const field = keyOf(pair)
    const value = resolved(pair.value, reading)
    const refuse = (message: string): void => reading.refuse(pair.key, message)
    if (field === 'hide') kind.hide = readTools(pair, reading)
    else if (field === 'tools') {
      if (textOf(value)?.toLowerCase() !== 'none' && isEmpty(value))
        refuse('tools is empty. Write [] for no tools, or remove the line for all of them.')
      kind.tools = readTools(pair, reading, { known: true })
    } else if (field === 'description' || field === 'instructions') {
      const text = textOf(value)
      if (text === null)
        refuse(`${field} must be text. Put it in quotes, or write "${field}: |" and indent it below.`)
      else if (text.includes('\uFFFD'))
        refuse(`${field} has characters that cannot be read. Save the file as UTF-8.`)
      else if (!isEmpty(value)) kind[field] = text
    } else {
      refuse(
        `${quoted(field)} is not a field of a kind. The nearest is "${nearestKey(field, FIELDS)}": correct it, or remove the line.`,
      )
    }
  }
  return kind
}

function nameProblem(name: string): string | null {
  if (Object.hasOwn(BUILT_IN_KINDS, name.toLowerCase()))
    return `${quoted(name)} is a built-in kind, which cannot be redefined. Give yours another name.`
  if (FIELDS.includes(name)) return `${quoted(name)} is a field of a kind. Indent it below the kind's name.`
  if (/^[\p{L}\p{N}][\p{L}\p{M}\p{N}_. -]{0,59}$/u.test(name)) return null
  return `${quoted(name)} cannot name a kind. Use up to 60 letters, digits and dashes.`
}

function toolProblem(name: string): string | null {
  return TOOLS.includes(name) || isMcpPattern(name)
    ? null
    : `${quoted(name)} is not a tool. The tools are ${TOOLS.join(', ')}.`
}

/** Hiding an unknown tool is no error, so `Shell` or `ask_user` would otherwise hide nothing and say nothing. */
function namesIn(text: string): string[] {
  return text
    .split(/[\s,;]+/)
    .map((word) => word.replace(/^[-"'“„‘]+|["'”“’.]+$/g, ''))
    .filter(Boolean)
    .map((word) => TOOLS.find((tool) => tool === word.toLowerCase().replaceAll('_', '-')) ?? word)
}

function textOf(node: unknown): string | null {
  return node === null ? '' : isScalar(node) ? String(node.value).trim() : null
}

export function isEmpty(node: unknown): boolean {
  const text = textOf(node)
  return text === '' || (isScalar(node) && node.type === Scalar.PLAIN && NULL_WORDS.test(text ?? ''))
}
