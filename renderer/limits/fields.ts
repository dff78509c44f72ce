/** Reads the limits' text fields, and writes their values back as text that reads the same. */

import type { z } from 'zod'
import {
  doneCheckSchema,
  keepWorkingSchema,
  limitsSchema,
  MAX_DEADLINE_SECS,
  tokenCeilingSchema,
} from '../../shared/limits.ts'
import { parseCount, parseDuration } from '../../shared/quantities.ts'
import { formatNumber } from '../../shared/wording.ts'
import { CEILING_RULE, isNone } from '../ui/ceiling.ts'

type Read<Value> = { value: Value } | { error: string }
export type Reader<Value> = (text: string) => Read<Value>

const UNITS = [
  ['d', 86_400],
  ['h', 3_600],
  ['m', 60],
] as const

/** 45s, 10m, 1h 30m. */
export function formatLength(secs: number): string {
  let rest = secs
  const parts = UNITS.flatMap(([unit, size]) => {
    const count = Math.floor(rest / size)
    rest -= count * size
    return count > 0 ? `${count}${unit}` : []
  })
  const seconds = Number(rest.toFixed(3))
  return [...parts, ...(seconds > 0 || parts.length === 0 ? [`${seconds}s`] : [])].join(' ')
}

function optional<Value>(read: Reader<Value>): Reader<Value | null> {
  return (text) => (isNone(text) ? { value: null } : read(text))
}

function checked<Value>(schema: z.ZodType<Value>, value: unknown, error: string): Read<Value> {
  const parsed = schema.safeParse(value)
  return parsed.success ? { value: parsed.data } : { error }
}

function count(name: string, schema: z.ZodInt): Reader<number> {
  const range = `${schema.minValue} to ${formatNumber(schema.maxValue ?? 0)}`
  return (text) => checked(schema, parseCount(text), `${name} must be a whole number from ${range}.`)
}

function words(name: string, schema: z.ZodString): Reader<string> {
  return (text) => {
    const parsed = schema.safeParse(text)
    return parsed.success ? { value: parsed.data } : { error: `${name} ${parsed.error.issues[0]?.message}.` }
  }
}

export const readDeadline: Reader<number | null> = optional<number>((text) => {
  const secs = parseDuration(text) ?? 0
  return secs < 1
    ? { error: 'The deadline must be a length with its unit, such as 90s, 10m or 2h, or empty for none.' }
    : { value: Math.min(secs, MAX_DEADLINE_SECS) }
})
export const readTurns: Reader<number | null> = optional(
  count('The turn cap', limitsSchema.shape.max_turns.unwrap()),
)
export const readCeiling: Reader<number | null> = optional((text) =>
  checked(tokenCeilingSchema, parseCount(text), `The ceiling ${CEILING_RULE}.`),
)
export const readMessage: Reader<string> = words('The message', keepWorkingSchema.shape.message)
export const readTimes: Reader<number> = count('Times', keepWorkingSchema.shape.limit)
export const readCommand: Reader<string | null> = optional(
  words('The command', doneCheckSchema.shape.command),
)
export const readRetries: Reader<number> = count('Retries', doneCheckSchema.shape.limit)
export const readTimeout: Reader<number> = (text) =>
  checked(
    doneCheckSchema.shape.timeout_secs,
    Math.ceil(parseDuration(text) ?? 0),
    'The timeout must be a length with its unit, such as 90s or 10m, and at most a day.',
  )
