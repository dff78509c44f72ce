/** Any JSON Schema, for the parsers and templates that must know each value's type. */
import type { Json, JsonObject, ToolSpec } from '../../../shared/messages.ts'
import { isObject } from './json-call.ts'

export function jsonType(value: Json): string {
  return value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value
}

/** The ends of its `anyOf` or `oneOf`. */
export function variantsOf(schema: JsonObject): JsonObject[] {
  const variants = [schema.anyOf ?? schema.oneOf].flat().filter(isObject)
  return variants.flatMap((each) => (each.anyOf || each.oneOf ? variantsOf(each) : [each]))
}

/** Empty when it takes any value. */
export function typesOf(schema: JsonObject): string[] {
  if (schema.type) return [schema.type].flat().map(String)
  if (Array.isArray(schema.enum)) return [...new Set(schema.enum.map(jsonType))]
  const types = variantsOf(schema).map(typesOf)
  return types.some(({ length }) => length === 0) ? [] : [...new Set(types.flat())]
}

/** For a template that walks a schema: each value has one type, and its description says what else it may be. */
export function plainTool(tool: ToolSpec): ToolSpec {
  return { ...tool, parameters: plain({ type: 'object', ...tool.parameters }) }
}

function plain(given: Json | undefined): JsonObject {
  const whole = isObject(given) ? given : {}
  const variants = variantsOf(whole).filter(({ type }) => type !== 'null')
  const { anyOf: _any, oneOf: _one, ...rest } = whole
  const schema = variants.length === 1 ? { ...variants[0], ...rest } : rest
  const types = typesOf(variants.length > 1 ? whole : schema).filter((type) => type !== 'null')
  const type = types[0] ?? 'string'
  const { description, properties, required, items, enum: values } = schema
  const words = type === 'string' && Array.isArray(values) && values.every((each) => typeof each === 'string')
  const notes = [
    description,
    variants.length > 1 && `Any of: ${JSON.stringify(variants)}`,
    variants.length <= 1 && types.length !== 1 && `Type: ${types.join(' or ') || 'any'}.`,
    values && !words && `One of ${JSON.stringify(values)}.`,
    schema.default !== undefined && `Default: ${JSON.stringify(schema.default)}.`,
  ].filter(Boolean)
  const members = Object.entries(isObject(properties) ? properties : {})
  return {
    type,
    ...(words && { enum: values }),
    ...(type === 'array' && { items: plain(items) }),
    ...(notes.length > 0 && { description: notes.join(' ') }),
    ...(type === 'object' && {
      properties: Object.fromEntries(members.map(([name, member]) => [name, plain(member)])),
      ...(Array.isArray(required) && { required }),
    }),
  }
}
