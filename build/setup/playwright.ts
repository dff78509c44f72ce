import type { FullConfig } from '@playwright/test'
import { hasDisplay, startDisplay } from './display.ts'
import { findElectron } from './electron.ts'

/** Playwright's global set-up. Its workers, and the apps that they launch, inherit this environment. */
export default async function setUp({ workers }: FullConfig): Promise<() => void> {
  const runtime = findElectron()
  if (runtime && !runtime.official) process.env.ELECTRON_OVERRIDE_DIST_PATH = runtime.dist
  // Editors built on Electron leave this set in their terminals, and it would turn the app into Node.
  delete process.env.ELECTRON_RUN_AS_NODE
  const displays = await Promise.all(Array.from({ length: hasDisplay() ? 0 : workers }, startDisplay))
  await Promise.all(displays.map((display) => display.startTray()))
  process.env.FLOTILLA_TEST_DISPLAYS = displays.map(({ name }) => name).join(' ')
  return () => {
    for (const display of displays) display.stop()
  }
}

/** Moves a worker to its own display, since tests on one would fight over the focus. */
export function takeDisplay(): void {
  const name = process.env.FLOTILLA_TEST_DISPLAYS?.split(' ')[Number(process.env.TEST_PARALLEL_INDEX)]
  if (name) process.env.DISPLAY = name
}
