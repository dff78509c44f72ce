/** Bounds what the command line is given, before any of it is acted on. */
import type { Readable } from 'node:stream'
import type { Command } from 'commander'
import { FlotillaError } from '../../shared/errors.ts'
import { MAX_LINE_CHARS, tooLong } from '../../shared/input-limits.ts'

/** These have limits of their own. */
const TEXTS = ['prompt', 'text', 'message']
/** Room for the white space that is trimmed from around a text. */
const SLACK_CHARS = 4_096

export function checkArguments(command: Command): void {
  const values = command.opts()
  const given = [
    ...command.options.map((each) => [each.name(), `value of ${each.long}`, values[each.attributeName()]]),
    ...command.registeredArguments.map((each, index) => [each.name(), each.name(), command.args[index]]),
  ]
  for (const [name, noun, value] of given) {
    if (!TEXTS.includes(name) && [value].flat().some((text) => String(text).length > MAX_LINE_CHARS))
      throw new FlotillaError('input', tooLong(noun, MAX_LINE_CHARS))
  }
}

/** Stops reading once the limit is passed, since a pipe may never end. */
export async function readInput(stream: Readable, noun: string, max: number): Promise<string> {
  let text = ''
  for await (const chunk of stream.setEncoding('utf8')) {
    text += chunk
    if (text.length > max + SLACK_CHARS) throw new FlotillaError('input', tooLong(noun, max))
  }
  return text.trim()
}
