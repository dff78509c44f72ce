import { join } from 'node:path'
import { app, BrowserWindow, type BrowserWindowConstructorOptions, Menu, nativeTheme } from 'electron'
import log from 'electron-log/main'
import icon from '../../build/icons/icon.png?asset'
import { PAGE_URL } from './page.ts'
import type { SavedBounds } from './window-bounds.ts'

const PRELOAD = join(import.meta.dirname, '..', 'preload', 'index.cjs')

/** `--surface` of renderer/ui/tokens.css. It shows wherever the page is not yet drawn, as in a resize. */
const surfaceColour = (): string => (nativeTheme.shouldUseDarkColors ? '#17181b' : '#ffffff')

/** A sandboxed window that shows the page. lock-down.ts keeps it from going anywhere else. */
export function createWindow({
  maximized,
  ...options
}: SavedBounds & BrowserWindowConstructorOptions): BrowserWindow {
  const window = new BrowserWindow({
    minWidth: 900,
    minHeight: 600,
    show: false,
    title: 'Flotilla',
    icon,
    backgroundColor: surfaceColour(),
    titleBarStyle: process.platform === 'darwin' ? 'hiddenInset' : 'default',
    ...options,
    webPreferences: {
      preload: PRELOAD,
      sandbox: true,
      contextIsolation: true,
      devTools: !app.isPackaged,
      // Its dictionaries are downloaded on Linux and Windows.
      spellcheck: process.platform === 'darwin',
    },
  })
  const followTheme = (): void => window.setBackgroundColor(surfaceColour())
  nativeTheme.on('updated', followTheme)
  window.once('closed', () => nativeTheme.off('updated', followTheme))
  const { webContents } = window
  webContents.on('context-menu', (_event, { isEditable, selectionText }) => {
    const roles = isEditable
      ? (['cut', 'copy', 'paste', 'selectAll'] as const)
      : selectionText
        ? (['copy'] as const)
        : []
    if (roles.length > 0) Menu.buildFromTemplate(roles.map((role) => ({ role }))).popup({ window })
  })
  window.once('ready-to-show', () => {
    if (maximized) window.maximize()
    window.show()
  })
  window.loadURL(PAGE_URL).catch((error: unknown) => log.warn(error))
  return window
}
