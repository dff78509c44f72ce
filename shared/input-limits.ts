/** The bounds that many inputs share, and how an input that passes a bound is refused. */

import { z } from 'zod'
import { FlotillaError } from './errors.ts'
import { formatNumber } from './wording.ts'

export const MAX_PROMPT_CHARS = 1_000_000
/** A path, an address, or anything else on one line. It is the longest path that Windows has. */
export const MAX_LINE_CHARS = 32_768

export function tooLong(noun: string, max: number): string {
  return `The ${noun} is longer than ${formatNumber(max)} characters.`
}

/** What the user writes. No later check is spent on text that is too long. */
export function textSchema(noun: string, max: number, advice = 'Shorten it.'): z.ZodString {
  return z.string().max(max, { error: `${tooLong(noun, max)} ${advice}`, abort: true })
}

export const toolListSchema = z.array(z.string().max(200)).max(1_000)

/** Zod's records have no bound of their own. */
export function recordSchema<Value extends z.ZodType>(
  key: z.ZodString,
  value: Value,
  max: number,
): z.ZodRecord<z.ZodString, Value> {
  return z
    .record(key, value)
    .superRefine((record, context) => {
      if (Object.keys(record).length > max)
        context.addIssue({ code: 'too_big', origin: 'array', maximum: max, inclusive: true })
    })
    .meta({ maxProperties: max })
}

/** Completes a sentence about a text or a list that is too long. Null for any other issue. */
export function excessOf(issue: z.core.$ZodIssue | undefined): string | null {
  if (issue?.code === 'invalid_key') return excessOf(issue.issues[0])
  if (issue?.code !== 'too_big') return null
  const limit = formatNumber(Number(issue.maximum))
  if (issue.origin === 'string') return `must be at most ${limit} characters`
  return issue.origin === 'array' ? `must have at most ${limit} entries` : null
}

/** Throws an error that names the field at fault and its limit, and never repeats the input. */
export function parseInput<Value>(schema: z.ZodType<Value>, input: unknown): Value {
  const parsed = schema.safeParse(input)
  if (parsed.success) return parsed.data
  const [issue] = parsed.error.issues
  const message = issue?.message ?? ''
  if (message.endsWith('.')) throw new FlotillaError('input', message)
  const path = issue?.code === 'invalid_key' ? issue.path.slice(0, -1) : issue?.path
  const field = path?.findLast((key) => typeof key === 'string')?.slice(0, 60) ?? 'The command'
  const excess = excessOf(issue)
  throw new FlotillaError('input', excess ? `${field} ${excess}.` : `${field}: ${message.slice(0, 500)}`)
}
