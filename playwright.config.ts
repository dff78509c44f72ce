import { defineConfig } from '@playwright/test'
import { takeDisplay } from './build/setup/playwright.ts'
import { needingAllCores } from './test/support/all-cores.ts'
import { searchNoHome } from './test/support/search-no-home.ts'

searchNoHome()
takeDisplay()

const alone = needingAllCores('test/e2e/*.spec.ts')
// These start X desktops of their own.
const foreign = process.platform === 'linux' ? [] : ['*.linux.spec.ts']

export default defineConfig({
  testDir: 'test/e2e',
  testMatch: '*.spec.ts',
  globalSetup: './build/setup/playwright.ts',
  // `npm test` gives the first project more, where each worker can have a display of its own.
  workers: 1,
  projects: [
    { name: 'e2e', testIgnore: [...alone, ...foreign] },
    { name: 'e2e-alone', testMatch: alone, testIgnore: foreign },
  ],
  retries: 0,
  forbidOnly: Boolean(process.env.CI),
  timeout: 5 * 60_000,
  expect: { timeout: 20_000 },
  reporter: 'list',
})
