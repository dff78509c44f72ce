import { expect } from '@playwright/test'
import type { Conversation } from './scripted-endpoint.ts'

/** Waits for a long task. The time limit is for each turn, so a slow machine passes and a stall fails. */
export async function expectTurns({ requests }: Conversation, turns: number): Promise<void> {
  while (requests.length < turns) {
    const next = requests.length + 1
    await expect.poll(() => requests.length, `turn ${next} of ${turns}`).toBeGreaterThanOrEqual(next)
  }
}
