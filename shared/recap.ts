import { z } from 'zod'

/** What greets the user on a session whose work ended unseen. */
export interface Recap {
  /** Two sentences made from the log: the outcome with the check, and what was changed. */
  facts: string
  /** Up to two of the model's own. Null until it has been asked. */
  account: string | null
}

/** Null is a recap that the user has dismissed. */
export type RecapEvent = { type: 'recapped'; recap: Recap | null }

export const recapCommands = [
  z.object({ type: z.literal('recap.dismiss'), session: z.string().min(1).max(200) }),
] as const
