import { z } from 'zod'
import { MAX_LINE_CHARS, MAX_PROMPT_CHARS } from '../../shared/input-limits.ts'
import type { Json, JsonObject, ToolSpec } from '../../shared/messages.ts'
import { MAX_TEXT_BYTES } from '../workspace/text-file.ts'
import type { Tool } from './tool.ts'

type Property = { type: string; enum?: string[]; items?: { type: string }; description?: string }

/** Extras that other agents' tools take and that change nothing. Any other, such as `append`, might. */
const REMARKS = new Set(['description', 'explanation', 'reason', 'justification'])
const TYPE_NAMES: Record<string, string> = {
  string: 'a string',
  integer: 'a whole number',
  number: 'a number',
  boolean: 'true or false',
  array: 'a list of strings',
}

/** The arguments that may be longer than a line. */
const MAX_CHARS: Record<string, number> = {
  content: MAX_TEXT_BYTES,
  old: MAX_TEXT_BYTES,
  new: MAX_TEXT_BYTES,
  command: MAX_PROMPT_CHARS,
  task: MAX_PROMPT_CHARS,
}
const MAX_ITEMS = 100

export function looseName(name: string): string {
  return name.toLowerCase().replace(/[\s_-]/g, '')
}

export function specOf(tool: Tool): ToolSpec {
  const { properties, required } = shapeOf(tool)
  const parameters = { type: 'object', properties, ...(required.length > 0 && { required }) }
  return { name: tool.name, description: tool.description, parameters }
}

/** The call's arguments, mended where their meaning is certain, or what is wrong with them. */
export function parseArguments(
  tool: Tool,
  given: JsonObject,
): { args: Record<string, unknown> } | { problem: string } {
  const { properties, required } = shapeOf(tool)
  const names = Object.keys(properties)
  const mended: JsonObject = {}
  const problems: string[] = []

  for (const [key, value] of Object.entries(given)) {
    const name = names.find((own) =>
      [own, ...(tool.aliases[own] ?? [])].map(looseName).includes(looseName(key)),
    )
    const property = name && properties[name]
    if (value == null || (value === '' && !(name && required.includes(name)))) continue
    if (!name || !property) {
      if (!REMARKS.has(key)) problems.push(`there is no argument ${key}`)
      continue
    }
    const recovered = recover(value, property)
    if (name in mended && mended[name] !== recovered) problems.push(`${name} is given twice`)
    mended[name] = recovered
    problems.push(...excessIn(name, recovered))
  }

  const parsed = tool.schema.safeParse(mended)
  for (const issue of parsed.error?.issues ?? []) {
    const name = String(issue.path[0])
    problems.push(`${name} ${name in mended ? fault(issue, properties[name]) : 'is missing'}`)
  }
  if (parsed.success && problems.length === 0) return { args: parsed.data }
  const signature = names.map((name) => (required.includes(name) ? name : `${name}?`)).join(', ')
  return {
    problem: `Invalid call: ${[...new Set(problems)].join('; ')}. Expected ${tool.name}(${signature}).`,
  }
}

/** The JSON Schema, less all that a model need not read. */
function shapeOf(tool: Tool): { properties: Record<string, Property>; required: string[] } {
  const schema = z.toJSONSchema(tool.schema)
  const properties = Object.entries(schema.properties ?? {}).map(([name, full]) => {
    const { type, enum: values, items, description } = full as Property
    const rest = { ...(values && { enum: values }), ...(items && { items: { type: items.type } }) }
    return [name, { type, ...rest, ...(description && { description }) }] as const
  })
  return { properties: Object.fromEntries(properties), required: schema.required ?? [] }
}

function excessIn(name: string, value: Json): string[] {
  if (Array.isArray(value))
    return value.length > MAX_ITEMS
      ? [`${name} is too long: the limit is ${MAX_ITEMS} items`]
      : value.flatMap((item) => excessIn(name, item))
  const max = MAX_CHARS[name] ?? MAX_LINE_CHARS
  return typeof value === 'string' && value.length > max
    ? [`${name} is too long: the limit is ${max} characters`]
    : []
}

function recover(value: Json, property: Property): Json {
  if (property.type === 'string' && (typeof value === 'number' || typeof value === 'boolean'))
    return `${value}`
  if (property.type === 'array' && Array.isArray(value))
    return value.map((item) => recover(item, { type: 'string' }))
  if (typeof value !== 'string') return value
  const word = value.trim().toLowerCase()
  if (property.enum) return word
  if (property.type === 'string') return value
  try {
    const parsed: Json = JSON.parse(property.type === 'array' ? value : word)
    return typeof parsed === 'string' ? value : recover(parsed, property)
  } catch {
    return value
  }
}

function fault(issue: z.core.$ZodIssue, property: Property | undefined): string {
  if (property?.enum) return `must be one of ${property.enum.join(', ')}`
  if (issue.code === 'invalid_type') return `must be ${TYPE_NAMES[property?.type ?? 'string']}`
  if (issue.code === 'too_big') return `must be at most ${issue.maximum}`
  if (issue.code !== 'too_small') return issue.message
  if (issue.origin === 'string') return 'must not be empty'
  return `must be ${issue.inclusive ? 'at least' : 'more than'} ${issue.minimum}`
}

/** A path, a command or a pattern: the system ends each at a NUL. */
export const systemText: z.ZodString = z
  .string()
  .min(1)
  .refine((text) => !text.includes('\0'), 'must not hold a NUL character')

export const PATH_ALIASES: string[] = ['file_path', 'file', 'filename']
