/**
 * Lets the parser stand in for the grammar, which speculation cannot consult. Inside a JSON string that
 * may hold anything, the grammar is in the same state after every whole character, so any run of whole
 * characters can pass it by. Text here is one character for each byte.
 */
import { isUtf8 } from 'node:buffer'
import type { ToolSpec } from '../../../../shared/messages.ts'
import { parametersOf } from '../../profiles/parameters.ts'

// biome-ignore lint/suspicious/noControlCharactersInRegex: the grammar forbids exactly these in a string
const CONTENT = /^(?:[^"\\\x00-\x09\x0b-\x1f]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*$/
/** Sticky, so that the scan ends at a string that is still open. */
const STRINGS = /[^"]*"((?:[^"\\]|\\.)*)"/gsy

/** The names of the arguments that take any string, in every tool that has them. `text` is the final answer's. */
export function freeArguments(tools: ToolSpec[]): Set<string> {
  const parameters = tools.flatMap(parametersOf)
  const bound = parameters
    .filter(({ schema }) => schema.type !== 'string' || 'enum' in schema)
    .map(({ name }) => name)
  return new Set(['text', ...parameters.map(({ name }) => name)]).difference(new Set(['name', ...bound]))
}

export function isWholeContent(bytes: string): boolean {
  return CONTENT.test(bytes) && isUtf8(Buffer.from(bytes, 'latin1'))
}

/** Whether the reply so far ends inside such an argument, between two characters. */
export function endsInFreeString(reply: string, free: Set<string>): boolean {
  let key = ''
  let end = 0
  for (const { 0: text, 1: content = '', index } of reply.matchAll(STRINGS)) {
    key = content
    end = index + text.length
  }
  return free.has(key) && reply.startsWith(': "', end) && isWholeContent(reply.slice(end + 3))
}
