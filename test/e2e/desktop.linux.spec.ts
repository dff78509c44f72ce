import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { execa } from 'execa'
import { startDisplay, type VirtualDisplay } from '../../build/setup/display.ts'
import { test as base, expect } from '../support/app.ts'
import type { App } from '../support/app-driver.ts'
import { makeFolders } from '../support/folders.ts'
import { OneWindow } from '../support/one-window.ts'
import { gate } from '../support/scripted-endpoint.ts'

interface Desktop extends VirtualDisplay {
  /** Holds the user's configuration, and `bin`, which is first on PATH. */
  home: string
  env: NodeJS.ProcessEnv
}

/** A desktop of the test's own, with no tray and no session bus. It is automatic, so that it outlasts the app. */
const test = base.extend<{ x: Desktop }>({
  x: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
    async ({}, use) => {
      const display = await startDisplay()
      const { root: home, remove } = makeFolders()
      mkdirSync(join(home, 'bin'))
      const env = {
        DISPLAY: display.name,
        WAYLAND_DISPLAY: undefined,
        XDG_SESSION_TYPE: 'x11',
        DBUS_SESSION_BUS_ADDRESS: 'disabled:',
        XDG_CONFIG_HOME: home,
        PATH: `${join(home, 'bin')}:${process.env.PATH}`,
      }
      await use({ ...display, home, env })
      display.stop()
      remove()
    },
    { auto: true },
  ],
})

const closeWindow = (app: App): Promise<void> =>
  app.electron.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0]?.close())
const updateSettings = (app: App, patch: object): Promise<unknown> =>
  app.page.evaluate(`window.flotilla.send(${JSON.stringify({ type: 'settings.update', patch })})`)

test('with no tray, closing the last window asks while work runs, and otherwise quits', async ({
  launch,
  endpoint,
  x,
}) => {
  const hold = gate()
  endpoint.script('Alpha', { text: 'Done.', gate: hold })
  const app = await launch({ env: x.env })
  await app.startSession('Alpha')
  await app.desktop.answerWith('Keep Minimised')
  await closeWindow(app)
  await expect
    .poll(() => app.electron.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0]?.isMinimized()))
    .toBe(true)
  expect(await app.desktop.questions()).toEqual([expect.stringContaining('This desktop has no tray')])
  hold.release()
  await app.expectMark('Alpha', 'unseen')

  await test.step('a StatusNotifier host on the session bus counts as a tray, for as long as it is there', async () => {
    const gdbus = (answer: boolean): void =>
      writeFileSync(join(x.home, 'bin', 'gdbus'), `#!/bin/sh\necho '(<${answer}>,)'\n`, { mode: 0o755 })
    gdbus(true)
    await app.closeWindow()
    gdbus(false)
    await app.electron.firstWindow()
    await expect(app.transcript).toContainText('Done.')
  })

  await app.desktop.answerWith('Cancel')
  expect(await app.endsAfter(() => closeWindow(app))).toBe(0)
})

test('start at login writes an autostart entry, which opens a window only where there is no tray', async ({
  launch,
  endpoint,
  x,
}) => {
  endpoint.script('Alpha', { text: 'Working', gate: gate() })
  const entry = join(x.home, 'autostart', 'flotilla-desktop.desktop')
  const app = await launch({ env: x.env })
  expect(existsSync(join(x.home, 'autostart'))).toBe(false)
  await updateSettings(app, { start_at_login: true })
  await expect.poll(() => existsSync(entry)).toBe(true)
  expect(readFileSync(entry, 'utf8')).toContain(`"--data-dir=${app.folders.dataDir}" "--at-login"\n`)

  await app.quit()
  await app.spawn('--at-login')
  await app.electron.firstWindow()
  await app.startSession('Alpha')

  await test.step('SIGTERM quits in order, and asks nothing', async () => {
    await app.desktop.answerWith('Cancel')
    const pid = await app.electron.evaluate(() => process.pid)
    expect(await app.endsAfter(async () => process.kill(pid, 'SIGTERM'))).toBe(0)
  })

  await x.startTray()
  await app.spawn('--at-login')
  await app.desktop.expectAttention('failed', ['✕ Alpha — Flotilla was quit during this task.'])
  // The real icon has been put in the real tray.
  await expect
    .poll(
      async () =>
        (
          await execa('xdotool', ['search', '--onlyvisible', '--class', 'electron|flotilla'], {
            env: x.env,
            reject: false,
          })
        ).stdout,
    )
    .not.toBe('')
  expect(await app.desktop.windowCount()).toBe(0)
  await app.launchAgain()
  await updateSettings(app, { start_at_login: false })
  await expect.poll(() => existsSync(entry)).toBe(false)
})

test('the global shortcut opens the quick box, which starts a task', async ({ launch, endpoint, x }) => {
  endpoint.script('Alpha', { text: 'Done.' })
  endpoint.script('Bravo', { text: 'Done.' })
  const app = await launch({ env: x.env })
  const press = (keys: string): Promise<unknown> => execa('xdotool', ['key', keys], { env: x.env })
  const main = new OneWindow(app.electron, app.page)
  await app.startSession('Alpha')

  const box = await OneWindow.openedBy(app.electron, () => press('ctrl+shift+space'))
  await execa('xdotool', ['type', 'Bravo'], { env: x.env })
  await expect(box.prompt).toHaveValue('Bravo')
  await press('Return')
  await expect.poll(() => app.desktop.windowCount()).toBe(1)
  await main.expectMark('Bravo', 'unseen')

  await test.step('a new shortcut works at once, and the box closes when the user turns away', async () => {
    await updateSettings(app, { quick_shortcut: 'Ctrl+Alt+K' })
    await OneWindow.openedBy(app.electron, () => press('ctrl+alt+k'))
    await main.focus()
    await expect.poll(() => app.desktop.windowCount()).toBe(1)
  })

  await test.step('the box stays while its folder dialog has the focus', async () => {
    const chooser = await app.electron.evaluateHandle(({ dialog }, folder) => {
      const [opened, chosen] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()]
      dialog.showOpenDialog = async () => {
        opened.resolve()
        await chosen.promise
        return { canceled: false, filePaths: [folder] }
      }
      return { opened: opened.promise, choose: chosen.resolve }
    }, app.folders.root)
    const box = await OneWindow.openedBy(app.electron, () => app.desktop.clickTray('Quick Task'))
    await box.button('Choose folder…').click()
    await chooser.evaluate(({ opened }) => opened)
    await main.focus()
    await chooser.evaluate(({ choose }) => choose())
    await expect(box.page.getByRole('combobox', { name: 'Project' })).toHaveValue(app.folders.root)
    await box.close()
    await main.focus()
  })

  await test.step("the menu's keys reach the window", async () => {
    await press('ctrl+j')
    await expect(app.page.getByRole('heading', { level: 1 })).toHaveText('Bravo')
  })

  await test.step('Settings says why a shortcut does not work', async () => {
    await app.menu('settings')
    await app.page.getByRole('tab', { name: 'Desktop' }).click()
    const problems = {
      'Ctlr+K': 'is not a shortcut',
      'Ctrl+Banana': '“Ctrl+Banana” is not a shortcut',
      'Shift+K': 'is needed for typing',
      // The window manager has this one.
      'Alt+Tab': 'is taken by another program',
    }
    for (const [quick_shortcut, problem] of Object.entries(problems)) {
      await updateSettings(app, { quick_shortcut })
      await expect(app.page.getByText(problem)).toBeAttached()
    }
    await updateSettings(app, { quick_shortcut: 'off' })
    await expect(app.page.getByText('is taken by another program')).toHaveCount(0)
  })
})
