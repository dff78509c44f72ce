import { defineConfig } from 'vitest/config'
import { searchNoHome } from './test/support/search-no-home.ts'

const MINUTE = 60_000

searchNoHome()

export default defineConfig({
  test: {
    projects: [
      {
        test: { name: 'unit', include: ['test/unit/**/*.test.{ts,tsx}'], testTimeout: MINUTE / 2 },
      },
      {
        test: {
          name: 'integration',
          include: ['test/integration/**/*.test.ts'],
          // A model takes every core, and two at once are far slower than one after the other.
          fileParallelism: false,
          sequence: { groupOrder: 1 },
          testTimeout: 10 * MINUTE,
          hookTimeout: 5 * MINUTE,
        },
      },
    ],
  },
})
