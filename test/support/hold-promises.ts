import type { ElectronApplication } from '@playwright/test'

/**
 * The debugger interrupts the main process to evaluate, and holds the result's promise only weakly until the
 * interrupted code ends. A collection in between fails the call, so the latest promises are kept alive.
 */
export function holdPromises(electron: ElectronApplication): Promise<void> {
  return electron.evaluate(() => {
    const held: Promise<unknown>[] = []
    let next = 0
    process.getBuiltinModule('node:v8').promiseHooks.onSettled((promise: Promise<unknown>) => {
      held[next++ % 10_000] = promise
    })
  })
}
