/** What the Help menu does, for the palette, and how the page's faults reach the log. */
import { z } from 'zod'

export const MAX_FAULT_CHARS = 10_000

const faultText = z.string().max(MAX_FAULT_CHARS)

export const helpCommands = [
  /** Asks where to save, and writes the file. */
  z.object({ type: z.literal('help.export-diagnostics') }),
  z.object({ type: z.literal('help.open'), folder: z.enum(['data', 'logs']) }),
  z.object({ type: z.literal('help.about') }),
  /** An error in the page. The log takes its sort and its frames, and not its message. */
  z.object({ type: z.literal('help.log-fault'), name: faultText, message: faultText, stack: faultText }),
] as const
