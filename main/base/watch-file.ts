import { watch } from 'node:fs'
import { basename, dirname } from 'node:path'

/** An editor may empty a file before it writes it. */
const SETTLE_MS = 100

/**
 * Returns a function that ends the watch. It watches the folder, since editors replace the file. A watch can be
 * lost, so it suits only a file that is also read whenever it matters.
 */
export function watchFile(path: string, onChange: () => void): () => void {
  let timer: NodeJS.Timeout | undefined
  const watcher = watch(dirname(path), { persistent: false }, (_kind, name) => {
    if (name !== basename(path)) return
    clearTimeout(timer)
    timer = setTimeout(onChange, SETTLE_MS)
  })
  watcher.on('error', () => watcher.close())
  return () => {
    clearTimeout(timer)
    watcher.close()
  }
}
