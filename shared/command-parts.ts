/** What the schemas of commands are made of. */

import { z } from 'zod'
import { MAX_LINE_CHARS } from './input-limits.ts'

export const id = z.string().min(1).max(200)
export const path = z.string().min(1).max(MAX_LINE_CHARS)

export function command<Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) {
  return z.object({ type: z.literal(type), ...shape })
}
