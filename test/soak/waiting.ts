import { watch } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'

const PATIENCE_MS = 30_000
/** After this long the kill falls wherever the app happens to be. */
const AIM_MS = 10_000

/** Resolves with the first value that is neither false nor undefined, and rejects with `complaint` if none comes. */
export async function until<Value>(
  look: () => Value | false | undefined | Promise<Value | false | undefined>,
  complaint: string,
  everyMs = 25,
): Promise<Value> {
  const end = performance.now() + PATIENCE_MS
  // Counted too, since a machine that stands still has not tried.
  for (let looks = 0; performance.now() < end || looks < 100; looks++) {
    const value = await look()
    if (value !== false && value !== undefined) return value
    await sleep(everyMs)
  }
  throw new Error(complaint)
}

/** Resolves as a file whose name passes the test is made or changed in the folder. */
export function change(folder: string, test: (name: string) => boolean): Promise<void> {
  return new Promise((resolve) => {
    const watcher = watch(folder, (_kind, name) => name && test(name) && end()).on('error', end)
    const timer = setTimeout(end, AIM_MS)
    function end(): void {
      clearTimeout(timer)
      watcher.close()
      resolve()
    }
  })
}
