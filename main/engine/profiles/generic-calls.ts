/** Where the generic profile's calls differ from the tools' own, for a small model's sake. */
import type { JsonObject, ToolSpec } from '../../../shared/messages.ts'
import type { ParsedCall } from '../engine.ts'

export const ANSWER: ToolSpec = {
  name: 'answer',
  description: 'Give the final answer to the user when the task is done.',
  parameters: { type: 'object', properties: { text: { type: 'string' } }, required: ['text'] },
}

const FILE_AND_CONTENT: JsonObject = {
  type: 'object',
  properties: { path: { type: 'string' }, content: { type: 'string' } },
  required: ['path', 'content'],
}

/** A small model picks a tool by its name and sets no flags, so `write` with `append` is a tool of its own. */
export const ADD: ToolSpec = {
  name: 'add',
  description: 'Add new lines or a new function to the end of a file.',
  parameters: FILE_AND_CONTENT,
}

export function shownTools(tools: ToolSpec[]): ToolSpec[] {
  const shown = tools.flatMap((tool) =>
    tool.name === 'write' ? [{ ...tool, parameters: FILE_AND_CONTENT }, ADD] : tool,
  )
  return [...shown, ANSWER]
}

export function shownCall({ name, arguments: args }: ParsedCall): { name: string; arguments: JsonObject } {
  const { append, ...others } = args
  return name === 'write'
    ? { name: append === true ? ADD.name : name, arguments: others }
    : { name, arguments: args }
}

export function realCall(call: ParsedCall): ParsedCall {
  return call.name === ADD.name
    ? { ...call, name: 'write', arguments: { ...call.arguments, append: true } }
    : call
}

/**
 * Strings keep their line breaks. An escaped one merges with the next letter into a token that a
 * small model has not seen there, and it then cannot copy or write several lines.
 */
export function withLineBreaks(json: string): string {
  return json.replace(/\\./g, (escaped) => (escaped === '\\n' ? '\n' : escaped))
}
