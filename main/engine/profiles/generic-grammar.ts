/** The GBNF that holds a generic reply to one well-formed call of a known tool. */

import type { JsonObject, ToolSpec } from '../../../shared/messages.ts'
import { ADD } from './generic-calls.ts'
import { isObject, spacedJson } from './json-call.ts'
import { type Parameter, parametersOf } from './parameters.ts'
import { variantsOf } from './plain-schema.ts'

const JSON_RULES = String.raw`
string ::= "\"" ([^"\\\x00-\x09\x0b-\x1f] | "\\" (["\\/bfnrt] | "u" [0-9a-fA-F]{4}))* "\""
unbraced ::= [^}"\\\x00-\x09\x0b-\x1f] | "\\" (["\\/bfnrt] | "u" [0-9a-fA-F]{4})
remark ::= "\"" (unbraced | "}"){0,240} "\""
content ::= "\"" (unbraced | "}" | "\""+ "}"? unbraced)* "\""+
integer ::= "-"? ("0" | [1-9] [0-9]{0,14})
number ::= integer ("." [0-9]{1,15})?
boolean ::= "true" | "false"
object ::= "{" (string ": " value (", " string ": " value)*)? "}"
value ::= string | number | boolean | object | "null" | "[" (value (", " value)*)? "]"
`
const TYPE_RULES = ['string', 'integer', 'number', 'boolean', 'object']
/** Optional arguments make a rule grow with the square of their number, so a larger inner object takes any keys. */
const MAX_INNER_KEYS = 8
const MAX_INNER_RULE = 4000

const literal = (text: string): string => JSON.stringify(text)

const key = (name: string, first = false): string => literal(`${first ? '' : ', '}"${name}": `)

/**
 * A model that must first say what is wrong mends it, where it would otherwise copy the file as it is.
 * `content` may hold bare quotes, so that one which the model forgets to escape does not cut the file short.
 */
const FILE_ARGUMENTS = new Map([
  ['write', `${key('path', true)} string ${key('reason')} remark ${key('content')} content`],
  [ADD.name, `${key('path', true)} string ${key('content')} content`],
])

/** Tools that are not Flotilla's `own` have the arguments of their schemas, whatever their names. */
export function callGrammar(tools: ToolSpec[], own = true): string {
  const calls = tools.map((tool) => {
    const head = literal(`${JSON.stringify(tool.name)}, "arguments": {`)
    return `${head} ${(own ? FILE_ARGUMENTS.get(tool.name) : undefined) ?? toolRule(tool)}`
  })
  return `root ::= ${literal('<tool_call>[{"name": ')} (${calls.join(' | ')}) ${literal('}}]</tool_call>')}${JSON_RULES}`
}

/** A tool that names no arguments may take any. */
function toolRule(tool: ToolSpec): string {
  const named = parametersOf(tool)
  const free = named.length === 0 && tool.parameters.additionalProperties
  return free ? '(string ": " value (", " string ": " value)*)?' : argumentsRule(named)
}

/** Arguments come in the schema's order. The first one written has no comma before it. */
function argumentsRule([first, ...others]: Parameter[]): string {
  if (first === undefined) return '""'
  const later = others.map((other) => `(", " ${pairRule(other)})${other.required ? '' : '?'}`)
  const fromFirst = [pairRule(first), ...later].join(' ')
  return first.required ? fromFirst : `(${fromFirst} | ${argumentsRule(others)})`
}

function pairRule({ name, schema }: Parameter): string {
  return `${literal(`${JSON.stringify(name)}: `)} ${valueRule(schema)}`
}

function valueRule(schema: JsonObject): string {
  const choices = Array.isArray(schema.type)
    ? schema.type.map((type) => ({ ...schema, type }))
    : variantsOf(schema)
  if (choices.length > 0) return `(${choices.map(valueRule).join(' | ')})`
  if (schema.type === 'null') return '"null"'
  const keys = schema.additionalProperties ? [] : parametersOf({ parameters: schema })
  if (keys.length > 0 && keys.length <= MAX_INNER_KEYS) {
    const rule = `"{" ${argumentsRule(keys)} "}"`
    if (rule.length <= MAX_INNER_RULE) return rule
  }
  if (Array.isArray(schema.enum) && schema.enum.length > 0)
    return `(${schema.enum.map((value) => literal(spacedJson(value))).join(' | ')})`
  if (schema.type !== 'array') return TYPE_RULES.find((rule) => rule === schema.type) ?? 'value'
  const item = isObject(schema.items) ? valueRule(schema.items) : 'value'
  return `"[" (${item} (", " ${item})*)? "]"`
}
