import type { JsonObject, ToolSpec } from '../../../shared/messages.ts'
import { isObject } from './json-call.ts'

export interface Parameter {
  name: string
  required: boolean
  schema: JsonObject
}

/** A tool's parameters, in the order of its schema. */
export function parametersOf(tool: Pick<ToolSpec, 'parameters'>): Parameter[] {
  const { properties, required } = tool.parameters
  return Object.entries(isObject(properties) ? properties : {}).map(([name, schema]) => ({
    name,
    required: Array.isArray(required) && required.includes(name),
    schema: isObject(schema) ? schema : {},
  }))
}
