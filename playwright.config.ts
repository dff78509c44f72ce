import { defineConfig } from '@playwright/test'
import { searchNoHome } from './test/support/search-no-home.ts'

searchNoHome()

export default defineConfig({
  testDir: 'test/e2e',
  testMatch: '*.spec.ts',
  // These start X desktops of their own.
  testIgnore: process.platform === 'linux' ? [] : '*.linux.spec.ts',
  globalSetup: './build/setup/playwright.ts',
  // The tests share the display's focus and the machine's cores.
  workers: 1,
  retries: 0,
  forbidOnly: Boolean(process.env.CI),
  timeout: 5 * 60_000,
  expect: { timeout: 20_000 },
  reporter: 'list',
})
