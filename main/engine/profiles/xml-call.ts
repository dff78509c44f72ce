/**
 * Calls written as `<function=name><parameter=key>value</parameter></function>`.
 * Values are not escaped, so a value may itself hold these tags. Where the reading is in doubt
 * the call is broken, never shortened.
 */

import type { Json, JsonObject, ToolSpec } from '../../../shared/messages.ts'
import type { ParsedCall } from '../engine.ts'
import { parametersOf } from './parameters.ts'
import { jsonType, typesOf } from './plain-schema.ts'
import { brokenCall, type ReadCalls } from './reply-parser.ts'

const HEAD = /^\s*<function=([^>\n]*)>/
const OPENER = String.raw`<function=[^>\n]*>(?=\s*(?:<parameter=|</function>))`
const FUNCTION_TAG = new RegExp(`${OPENER}|</function>`, 'g')
const BOUNDARY = new RegExp(String.raw`${OPENER}|</function>|</parameter>\s*(?=<parameter=[^>\n]*>)`, 'g')
const PYTHON_WORDS = new Map<string, Json>([
  ['True', true],
  ['False', false],
  ['None', null],
])

export function xmlCallName(text: string): string | null {
  return HEAD.exec(text)?.[1]?.trim() ?? null
}

/** `text` starts at `<function`. */
export function readXmlCall(text: string, tools: ToolSpec[]): ReadCalls {
  const name = xmlCallName(text)
  if (name === null) {
    const call = brokenCall('', 'The call did not run: it must start with <function=NAME>.')
    return { calls: [call], rest: '', closed: false }
  }
  const inner = text.replace(HEAD, '')
  const { end, depth } = findEnd(inner)
  if (end !== null) {
    const rest = inner.slice(end + '</function>'.length)
    return { calls: [toCall(name, inner.slice(0, end), tools)], rest, closed: true }
  }
  const whole = depth === 1 ? /^([\s\S]*<\/parameter>|)\s*(?:<\/tool_call>\s*)?$/.exec(inner)?.[1] : undefined
  const call =
    whole === undefined
      ? brokenCall(name, 'The call did not run: it ends before </parameter> and </function>.')
      : toCall(name, whole, tools)
  return { calls: [call], rest: '', closed: false }
}

/** The last `</function>` before the next call, passing over whole calls quoted in a value. */
function findEnd(inner: string): { end: number | null; depth: number } {
  let depth = 1
  let end: number | null = null
  for (const { 0: tag, index } of inner.matchAll(FUNCTION_TAG)) {
    if (tag !== '</function>') {
      if (depth === 0) break
      depth += 1
    } else if (depth > 1) {
      depth -= 1
    } else if (endsArguments(inner.slice(0, index))) {
      depth = 0
      end = index
    }
  }
  // A `</function>` in mid-value is followed by more of the value, never by the call's own closer.
  const followed = end !== null && /^<\/function>\s*(?:$|<\/?tool_call>|<function=)/.test(inner.slice(end))
  return followed ? { end, depth } : { end: null, depth: Math.max(depth, 1) }
}

function endsArguments(body: string): boolean {
  const trimmed = body.trimEnd()
  return trimmed === '' || trimmed.endsWith('</parameter>')
}

/** Whether markup closes more calls than it opens. A value then holds a closer, which may have ended its call early. */
export function hasStrayCloser(markup: string): boolean {
  return markup.split('</function>').length > markup.split('<function=').length
}

function splitParameters(body: string): string[] {
  const parts: string[] = []
  let start = 0
  let depth = 0
  for (const { 0: tag, index } of body.matchAll(BOUNDARY)) {
    if (tag === '</function>') depth = Math.max(0, depth - 1)
    else if (tag.startsWith('<function')) depth += 1
    else if (depth === 0) {
      parts.push(body.slice(start, index))
      start = index + tag.length
    }
  }
  const last = body.slice(start).replace(/<\/parameter>\s*$/, '')
  return last.trim() ? [...parts, last] : parts
}

function toCall(name: string, body: string, tools: ToolSpec[]): ParsedCall {
  const tool = tools.find((candidate) => candidate.name === name)
  const parameters = tool ? parametersOf(tool) : []
  const args = new Map<string, Json>()
  for (const part of splitParameters(body)) {
    const [, rawKey, raw] = /^\s*<parameter=([^>\n]*)>([\s\S]*)$/.exec(part) ?? []
    if (rawKey === undefined || raw === undefined) {
      return brokenCall(name, 'The call did not run: each argument must be in <parameter=NAME>…</parameter>.')
    }
    const key = rawKey.trim()
    if (args.has(key)) return brokenCall(name, `The call did not run: it gives "${key}" twice.`)
    const text = raw.replace(/^\n/, '').replace(/\n$/, '')
    args.set(key, typedValue(text, parameters.find((parameter) => parameter.name === key)?.schema))
  }
  return { name, arguments: Object.fromEntries(args) }
}

/** Only the schema can tell the text "5" from the number. What fails to parse is left to validation. */
function typedValue(text: string, schema: JsonObject | undefined): Json {
  if (schema === undefined) return text
  const types = typesOf(schema).map((type) => (type === 'integer' ? 'number' : type))
  const value = parsedValue(text)
  if (!types.includes('string')) return value
  // Where text is one choice of several, 1.50 and a number too long to hold stay as they were written.
  const exact = typeof value !== 'number' || String(value) === text
  return typeof value !== 'string' && exact && types.includes(jsonType(value)) ? value : text
}

function parsedValue(text: string): Json {
  const word = PYTHON_WORDS.get(text.trim())
  if (word !== undefined) return word
  try {
    return JSON.parse(text)
  } catch {
    return text
  }
}
