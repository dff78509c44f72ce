import { app, type BrowserWindow } from 'electron'
import type { QuitGuard } from './quit-guard.ts'
import { hasTray, watchTray } from './tray-probe.ts'
import type { Windows } from './windows.ts'

/** A panel that restarts has its tray back by then. */
const GRACE_MS = 3_000
const KEEP = 'Keep Minimised'

interface Parts {
  windows: Windows
  guard: QuitGuard
  busy(): boolean
  /** An icon that was made before its tray came may never show in it. */
  renewIcon(): void
}

/** On a desktop with no tray, the app keeps a window for as long as it runs. Resolves with whether there is a tray. */
export function stayReachable({ windows, guard, busy, renewIcon }: Parts): Promise<boolean> {
  if (process.platform !== 'linux') return hasTray()
  let hadTray = true
  async function probe(): Promise<boolean> {
    const found = await hasTray()
    if (found && !hadTray) renewIcon()
    hadTray = found
    return found
  }

  const released = new WeakSet<BrowserWindow>()
  async function closeLast(window: BrowserWindow): Promise<void> {
    if (await probe()) {
      released.add(window)
      if (!window.isDestroyed()) window.close()
    } else if (busy()) {
      const why = 'This desktop has no tray, so Flotilla needs a window to go on working.'
      const choice = await guard.ask('Keep Flotilla running?', [KEEP, 'Cancel'], [why])
      if (choice === KEEP && !window.isDestroyed()) window.minimize()
    } else {
      app.quit()
    }
  }
  app.on('browser-window-created', (_event, window) =>
    window.on('close', (event) => {
      const { lasting } = windows
      if (guard.quitting || released.has(window) || lasting.length > 1 || lasting[0] !== window) return
      event.preventDefault()
      void closeLast(window)
    }),
  )

  // A tray can end while the app is in it.
  let watch: AbortController | null = null
  let doubting = false
  function follow(): void {
    if (watch !== null || windows.lasting.length > 0 || guard.quitting) return
    const own = new AbortController()
    watch = own
    void watchTray(doubt, own.signal).then(() => {
      watch = null
      doubt()
    })
  }
  function doubt(): void {
    if (doubting) return
    doubting = true
    setTimeout(async () => {
      doubting = false
      if (windows.lasting.length > 0) return
      if (await probe()) follow()
      else windows.reveal()
    }, GRACE_MS).unref()
  }
  app.on('browser-window-created', (_event, window) => {
    watch?.abort()
    window.once('closed', () => setImmediate(follow))
  })
  // Started at login, it may never have had a window.
  doubt()
  return probe()
}
