import { defineConfig } from 'vitest/config'
import { needingAllCores } from './test/support/all-cores.ts'
import { searchNoHome } from './test/support/search-no-home.ts'

const MINUTE = 60_000
const INTEGRATION = 'test/integration/**/*.test.ts'
const alone = needingAllCores(INTEGRATION)
const patience = { testTimeout: 10 * MINUTE, hookTimeout: 5 * MINUTE }

searchNoHome()

export default defineConfig({
  test: {
    maxWorkers: '100%',
    projects: [
      { test: { name: 'unit', include: ['test/unit/**/*.test.{ts,tsx}'], testTimeout: MINUTE / 2 } },
      {
        test: {
          name: 'integration',
          include: [INTEGRATION],
          exclude: alone,
          sequence: { groupOrder: 1 },
          ...patience,
        },
      },
      {
        test: {
          name: 'integration-alone',
          include: alone,
          fileParallelism: false,
          sequence: { groupOrder: 2 },
          ...patience,
        },
      },
    ],
  },
})
