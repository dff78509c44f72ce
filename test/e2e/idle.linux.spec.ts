import { startDisplay } from '../../build/setup/display.ts'
import { Running } from '../bench/app/running.ts'
import { expect, test } from '../support/app.ts'
import { makeFolders, writeConfig } from '../support/folders.ts'
import { addManySessions } from '../support/many-sessions.ts'

test('in the tray the app comes to have no timer and no page, and still notices the tray ending', async () => {
  const folders = makeFolders()
  addManySessions(folders.dataDir, folders.root, { sessions: 3, messages: 10 })
  writeConfig(folders.dataDir, { pause_on_battery: true })
  const display = await startDisplay()
  const endTray = await display.startTray()
  const env = {
    DISPLAY: display.name,
    WAYLAND_DISPLAY: undefined,
    XDG_SESSION_TYPE: 'x11',
    DBUS_SESSION_BUS_ADDRESS: 'disabled:',
  }
  const app = new Running('flotilla', folders.dataDir, { timers: true, env })
  const pages = (): Promise<number> =>
    app.inMain(({ electron }) => electron.webContents.getAllWebContents().length)
  try {
    await app.closeWindow()
    await expect.poll(() => app.inMain(({ timers }) => timers()), { intervals: [100] }).toEqual([])
    expect(await pages()).toBe(0)
    endTray()
    await expect.poll(pages, { intervals: [100] }).toBe(1)
  } finally {
    await app[Symbol.asyncDispose]()
    display.stop()
    folders.remove()
  }
})
