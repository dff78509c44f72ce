import { type BrowserWindow, screen } from 'electron'
import { createWindow } from './create-window.ts'

const WIDTH = 640
const HEIGHT = 200

/** The quick box: a small window above all others, on the screen that the pointer is on. */
export function createQuickWindow(): BrowserWindow {
  const area = screen.getDisplayNearestPoint(screen.getCursorScreenPoint()).workArea
  const window = createWindow({
    x: Math.round(area.x + (area.width - WIDTH) / 2),
    y: Math.round(area.y + area.height / 4),
    width: WIDTH,
    height: HEIGHT,
    minWidth: WIDTH,
    minHeight: HEIGHT,
    frame: false,
    titleBarStyle: 'default',
    resizable: false,
    minimizable: false,
    maximizable: false,
    fullscreenable: false,
    alwaysOnTop: true,
    skipTaskbar: true,
    // A panel floats over a full-screen app, and does not bring Flotilla's other windows forward.
    ...(process.platform === 'darwin' && { type: 'panel' }),
  })
  window.removeMenu()
  return window
}
