import { z } from 'zod'

export type StoreFault = 'full' | 'unwritable' | 'damaged' | 'newer'

/** Why the data folder cannot be relied on. */
export interface StoreProblem {
  fault: StoreFault
  dataDir: string
}

export const FAULT_TITLES: Record<StoreFault, string> = {
  full: 'The disk is full',
  unwritable: 'The data folder cannot be written to',
  damaged: 'The database is damaged',
  newer: 'This data is from a newer Flotilla',
}

export const storeCommands = [
  /** Saves what the disk had refused. It fails if the disk still does. */
  z.object({ type: z.literal('store.retry') }),
  /** Asks first. The app then quits, repairs the database and starts again. */
  z.object({ type: z.literal('store.repair') }),
  z.object({ type: z.literal('store.show-folder') }),
] as const
