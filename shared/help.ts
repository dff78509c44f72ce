/** What the Help menu does, for the palette. */
import { z } from 'zod'

export const helpCommands = [
  /** Asks where to save, and writes the file. */
  z.object({ type: z.literal('help.export-diagnostics') }),
  z.object({ type: z.literal('help.open'), folder: z.enum(['data', 'logs']) }),
  z.object({ type: z.literal('help.about') }),
] as const
