/** Loaded into Electron before the app. It runs what the benchmark sends it, and keeps track of Node's timers. */
import { createHook } from 'node:async_hooks'
import { createRequire } from 'node:module'

export interface Probed {
  electron: typeof import('electron')
  /** Resolves once the first window has its page. */
  page: Promise<Electron.WebContents>
  /** Those that are waiting, each as its delay and where it was set. */
  timers(): string[]
}

const electron: Probed['electron'] = createRequire(import.meta.url)('electron')
const timers = new Map<number, string>()

// A hook slows every promise down, so only a run that asks about timers has one.
if (process.env.FLOTILLA_BENCH_TIMERS)
  createHook({
    init(id, type, _trigger, { _idleTimeout: ms }: { _idleTimeout?: number }) {
      if (type !== 'Timeout') return
      const place = new Error().stack?.split('\n').find((line) => /out[\\/]main|node_modules/.test(line))
      timers.set(id, `${ms} ms ${place?.trim() ?? 'in Node'}`)
    },
    destroy: (id) => void timers.delete(id),
  }).enable()

const probed: Probed = {
  electron,
  page: new Promise((resolve) =>
    electron.app.once('browser-window-created', (_event, { webContents }) =>
      webContents.once('dom-ready', () => resolve(webContents)),
    ),
  ),
  timers: () => [...timers.values()],
}

process.on('message', async ({ id, source, input }: { id: number; source: string; input: unknown }) => {
  try {
    process.send?.({ id, value: await new Function(`return ${source}`)()(probed, input) })
  } catch (error) {
    process.send?.({ id, error: String(error) })
  }
})
process.on('disconnect', () => electron.app.exit(1))
process.send?.({ id: 0 })
