/** A server's JSON Schema as a model is shown it, and a model's arguments as that schema wants them. */
import type { Json, JsonObject } from '../../../shared/messages.ts'
import { isObject, parseLeniently } from '../../engine/profiles/json-call.ts'
import { jsonType, typesOf, variantsOf } from '../../engine/profiles/plain-schema.ts'

const MAX_DEPTH = 8
/** References can make a short schema endless. Past so many parts, the rest takes any value. */
const MAX_PARTS = 1000
const MAX_DESCRIPTION_CHARS = 1000
const TYPES = ['string', 'number', 'integer', 'boolean', 'object', 'array', 'null']
const KEPT = ['default', 'minimum', 'maximum']

/** With references and `allOf` written out, and less what a model need not read or an endpoint may refuse. */
export function shownSchema(root: Json | undefined): JsonObject {
  let parts = 0

  function show(given: Json | undefined, depth: number, open: string[]): JsonObject {
    if (!isObject(given) || depth > MAX_DEPTH || ++parts > MAX_PARTS) return {}
    const { $ref, allOf, ...rest } = given
    const inner = (schema: Json | undefined): JsonObject => show(schema, depth + 1, open)
    const bases = Array.isArray(allOf) ? allOf.map((each) => show(each, depth, open)) : []
    if (typeof $ref === 'string' && open.length < 2 * MAX_DEPTH) {
      const target = lookUp(root, $ref)
      const again: JsonObject = isObject(target) && target.type ? { type: target.type } : {}
      bases.push(show(open.includes($ref) ? again : target, depth, [...open, $ref]))
    }
    const { type, description, properties, required, items, prefixItems, additionalProperties: more } = rest
    const types = [type, rest.nullable === true && type ? 'null' : '']
      .flat()
      .filter((each) => TYPES.includes(String(each)))
    const values = 'const' in rest ? [rest.const ?? null] : rest.enum
    const variants = rest.anyOf ?? rest.oneOf
    const tuple = [prefixItems, items].find(Array.isArray)
    const own: JsonObject = {}
    if (types.length > 0) own.type = types.length === 1 ? String(types[0]) : types.map(String)
    else if (isObject(properties)) own.type = 'object'
    if (typeof description === 'string')
      own.description = description.slice(0, MAX_DESCRIPTION_CHARS).toWellFormed()
    if (Array.isArray(values) && values.length > 0) own.enum = values
    if (Array.isArray(variants) && variants.length > 0) own.anyOf = variants.map(inner)
    if (types.includes('array')) own.items = tuple?.length ? { anyOf: tuple.map(inner) } : inner(items)
    if (isObject(properties))
      own.properties = Object.fromEntries(
        Object.entries(properties).map(([name, each]) => [name, inner(each)]),
      )
    if (Array.isArray(required) && required.length > 0) own.required = required.map(String)
    if (more) own.additionalProperties = isObject(more) && Object.keys(more).length > 0 ? inner(more) : true
    for (const key of KEPT) {
      const value = rest[key]
      if (value != null && value !== Number.MAX_SAFE_INTEGER && value !== Number.MIN_SAFE_INTEGER)
        own[key] = value
    }
    return [...bases, own].reduce(merge)
  }

  const shown = show(root, 0, ['#'])
  // Templates and endpoints take only an object at the top, so a choice of objects becomes all their arguments.
  const choices = variantsOf(shown).map(({ properties }) => ({ properties: properties ?? {} }))
  const {
    properties = {},
    required,
    additionalProperties,
  } = [...choices, shown].reduce<JsonObject>(merge, {})
  return {
    type: 'object',
    properties,
    ...(required && { required }),
    ...(additionalProperties && { additionalProperties }),
  }
}

function merge(base: JsonObject, over: JsonObject): JsonObject {
  const merged = { ...base, ...over }
  if (isObject(base.properties) && isObject(over.properties)) {
    const first = base.properties
    const both = Object.entries(over.properties).map(([name, schema]) => {
      const earlier = first[name]
      const [a, b] = [earlier, schema].map((each) => (isObject(each) ? each.enum : null))
      const joined = Array.isArray(a) && Array.isArray(b) && isObject(schema)
      return [name, joined ? { ...schema, enum: [...new Set([...a, ...b])] } : schema] as const
    })
    merged.properties = { ...first, ...Object.fromEntries(both) }
  }
  if (Array.isArray(base.required) && Array.isArray(over.required))
    merged.required = [...new Set([...base.required, ...over.required])]
  return merged
}

function lookUp(root: Json | undefined, pointer: string): Json | undefined {
  if (!pointer.startsWith('#')) return undefined
  const steps = pointer.split('/').slice(1)
  return steps.reduce<Json | undefined>((at, step) => {
    const key = step.replaceAll('~1', '/').replaceAll('~0', '~')
    return Array.isArray(at) ? at[Number(key)] : isObject(at) ? at[key] : undefined
  }, root)
}

/** Mends what has one meaning: a number or JSON written as text, or a null for an argument left out. The server judges the rest. */
export function fitted(value: Json, schema: JsonObject): Json {
  const types = typesOf(schema)
  const takes = (candidate: Json): boolean =>
    types.length === 0 ||
    types.includes(jsonType(candidate)) ||
    (typeof candidate === 'number' && types.includes('integer'))
  const mended = takes(value) ? value : (readings(value).find(takes) ?? value)
  const [shape, other] = [schema, ...variantsOf(schema)].filter((each) =>
    Array.isArray(mended) ? each.items : each.properties,
  )
  if (shape === undefined || other) return mended
  const { items, properties, required } = shape
  if (Array.isArray(mended)) return isObject(items) ? mended.map((item) => fitted(item, items)) : mended
  if (!isObject(mended) || !isObject(properties)) return mended
  const pairs = Object.entries(mended).flatMap(([name, given]): [string, Json][] => {
    const own = Object.hasOwn(properties, name) ? properties[name] : undefined
    if (!isObject(own)) return [[name, given]]
    const optional = !(Array.isArray(required) && required.includes(name))
    const wanted = typesOf(own)
    return given === null && optional && wanted.length > 0 && !wanted.includes('null')
      ? []
      : [[name, fitted(given, own)]]
  })
  return Object.fromEntries(pairs)
}

function readings(value: Json): Json[] {
  if (typeof value === 'number' || typeof value === 'boolean') return [String(value)]
  if (typeof value !== 'string') return []
  try {
    return [parseLeniently(/^(True|False)$/.test(value) ? value.toLowerCase() : value)]
  } catch {
    return []
  }
}
