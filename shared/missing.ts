/** What a session needs on disk and may lose, and the commands that point it to the new place. */

import { z } from 'zod'
import { id, path } from './command-parts.ts'

const session = id

export const missingCommands = [
  z.object({ type: z.literal('missing.find'), session }),
  /** If the old folder is gone, the project's other sessions, its settings and its memory follow. */
  z.object({ type: z.literal('missing.move-project'), session, to: path }),
  /** The app, the library and every session that had the file at `from` take it at `to`. */
  z.object({ type: z.literal('missing.move-model'), from: path, to: path }),
] as const

/** The paths that the session's next task needs and would not find. */
export interface Missing {
  project: string | null
  model: string | null
}

export interface MissingResults {
  'missing.find': Missing
  /** How many sessions have moved, children apart. */
  'missing.move-project': number
}
