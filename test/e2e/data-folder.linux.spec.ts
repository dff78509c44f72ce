import { cpSync, readFileSync, writeFileSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { execa } from 'execa'
import { electronFlags } from '../../build/setup/electron.ts'
import { openDatabase } from '../../main/store/database.ts'
import { databasePath } from '../../main/store/faults.ts'
import { currentOwner } from '../../main/store/owner.ts'
import { isSound } from '../../main/store/repair.ts'
import { expect, test } from '../support/app.ts'
import { App } from '../support/app-driver.ts'
import { assets } from '../support/assets.ts'
import { garble, overwritePages } from '../support/damage.ts'
import { type Folders, makeFolders, writeConfig } from '../support/folders.ts'
import { MB, readOnly, smallDisk, withMounts } from '../support/mounts.ts'
import { addOldSessions } from '../support/old-sessions.ts'
import { present } from '../support/present.ts'
import { gate, SCRIPTED_MODEL } from '../support/scripted-endpoint.ts'

const CHECKOUT = fileURLToPath(new URL('../..', import.meta.url))
const HELD_DIALOGS = fileURLToPath(new URL('../support/held-dialogs.ts', import.meta.url))

let folders: Folders
let app: App

test.beforeEach(async ({ endpoint }) => {
  folders = makeFolders()
  writeConfig(folders.dataDir, { recaps: false, endpoint: endpoint.url, model: SCRIPTED_MODEL })
  await addOldSessions(folders, 2)
})

test.afterEach(() => app.quit().finally(folders.remove))

/** `first` is a command that runs under the same mounts, before the app. */
async function launchUnder(mounts: string[], first = 'true'): Promise<void> {
  const quoted = (words: string[]): string =>
    words.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(' ')
  const command = [
    ...withMounts(mounts),
    'sh',
    '-c',
    `${first}; exec "$@"`,
    'sh',
    assets.electron,
    '-r',
    HELD_DIALOGS,
  ]
  const launcher = join(folders.root, 'launcher')
  writeFileSync(launcher, `#!/bin/sh\nexec ${quoted(command)} "$@" ${quoted([CHECKOUT])}\n`, { mode: 0o755 })
  app = new App(folders, {}, launcher)
  await app.spawn()
}

async function expectDialog(text: RegExp, button: string): Promise<void> {
  await expect.poll(() => app.electron.evaluate(() => heldDialog?.text ?? '')).toMatch(text)
  expect(await app.electron.evaluate(() => heldDialog?.buttons)).toContain(button)
}

const press = (button: string): Promise<void> =>
  app.electron.evaluate((_electron, button) => heldDialog?.answer(button), button)

async function answer(text: RegExp, button: string): Promise<void> {
  await expectDialog(text, button)
  await press(button)
}

/** For an answer that ends the app. Resolves with its exit status. */
async function answerLast(text: RegExp, button: string): Promise<number | null> {
  await expectDialog(text, button)
  return app.endsAfter(() => press(button))
}

/** From inside the app, which alone sees its small disk. */
function setFull(full: boolean): Promise<void> {
  return app.electron.evaluate(
    (_electron, [filler, full]) => {
      const { appendFileSync, rmSync } = process.getBuiltinModule('node:fs')
      try {
        if (full) appendFileSync(filler, Buffer.alloc(64 * 1024 * 1024))
        else rmSync(filler)
      } catch {
        // It has taken all the room.
      }
    },
    [join(folders.dataDir, 'filler'), full] as const,
  )
}

test('a full disk and a damaged database each have a way on at the start, and a disk that fills loses nothing', async ({
  endpoint,
}) => {
  overwritePages(folders.dataDir, [1])
  cpSync(folders.dataDir, join(folders.root, 'seed'), { recursive: true })
  await launchUnder(
    smallDisk(folders.dataDir, 32 * MB),
    'cp -r seed/. "$FLOTILLA_DATA_DIR"; cat /dev/zero > "$FLOTILLA_DATA_DIR/filler"',
  )
  await answer(/^The disk is full\n.*Free some space/, 'Show Folder')
  await answer(/^The disk is full/, 'Try Again')
  await expect.poll(() => app.electron.evaluate(() => heldDialog && openedPaths)).toEqual([folders.dataDir])
  await setFull(false)
  await answer(/^The disk is full/, 'Try Again')
  await answer(/^The database is damaged/, 'Repair')
  await answer(/repaired\n2 sessions recovered\. No message was lost/, 'Continue')
  await app.electron.firstWindow()
  await expect(app.rail).toContainText(/Asleep\s*2/i)

  const backups = (): Promise<string[]> =>
    app.electron.evaluate(
      (_electron, folder) => process.getBuiltinModule('node:fs').readdirSync(folder),
      join(folders.dataDir, 'backups'),
    )
  await app.rail.getByRole('button', { name: /^Asleep/i }).click()
  for (const button of ['Cancel', 'Delete Both']) {
    expect(await backups()).toEqual([expect.stringMatching(/^damaged-/)])
    await app.row('Old 1').click({ button: 'right' })
    await app.page.getByRole('menuitem', { name: 'Delete' }).click()
    await answer(/^Delete the damaged database too\?\n.*only copy/s, button)
  }
  await expect(app.row('Old 1')).toHaveCount(0)
  expect(await backups()).toEqual([])

  const held = gate()
  endpoint.script('Talk', { text: 'Half of an answer', gate: held }, { text: 'Back at work.' })
  await app.startSession('Talk')
  await held.reached
  await setFull(true)
  held.release()
  const banner = app.page.getByRole('region', { name: 'Data folder' })
  await expect(banner).toContainText('The disk is full')
  await expect(app.transcript).toContainText('The disk is full')
  await app.prompt.fill('Keep my words')
  await app.prompt.press('Enter')
  await expect(app.page.locator('.composer')).toContainText('The disk is full')
  await app.expectAccessible()

  await app.page.reload()
  await expect(app.prompt).toHaveValue('Keep my words')
  await expect(app.transcript).toContainText('Half of an answer')
  await expect(app.button('Stop')).toBeHidden()
  await banner.getByRole('button', { name: 'Try again' }).press('Enter')
  await expect(banner).toContainText('did not help')
  await setFull(false)
  await banner.getByRole('button', { name: 'Try again' }).press('Enter')
  await expect(banner).toBeHidden()
  await expect(app.prompt).toBeFocused()
  await app.prompt.press('Enter')
  await expect(app.transcript).toContainText('Back at work.')
})

test('a read-only folder is named, where the app could have ended without a word', async () => {
  await launchUnder(readOnly(folders.dataDir))
  expect(await answerLast(/^The data folder cannot be written to\n.*read-only/, 'Quit')).toBe(1)
})

test('a newer database is named, and left as it is', async () => {
  openDatabase(folders.dataDir).exec('PRAGMA user_version = 999').close()
  const before = readFileSync(databasePath(folders.dataDir))
  await launchUnder([])
  const text = /^This data is from a newer Flotilla\n.*format 999.*Update Flotilla/
  await answer(text, 'Try Again')
  expect(await answerLast(text, 'Quit')).toBe(1)
  expect(readFileSync(databasePath(folders.dataDir)).equals(before)).toBe(true)
})

test("the system's own dialog is answered at once, though the app has no window", async () => {
  openDatabase(folders.dataDir).exec('PRAGMA user_version = 999').close()
  app = new App(folders)
  // With no debugger attached, which would wake the process.
  const flotilla = execa(assets.electron, [...electronFlags(), CHECKOUT, `--data-dir=${folders.dataDir}`], {
    stdio: 'ignore',
    reject: false,
  })
  const xdotool = (script: string) => execa('xdotool', script.split(' '), { timeout: 20_000, reject: false })
  async function clickQuit(): Promise<void> {
    const { stdout: id } = await xdotool(`search --onlyvisible --pid ${flotilla.pid}`)
    if (!id) return
    const { stdout: geometry } = await xdotool(`getwindowgeometry ${id}`)
    const [, width, height] = /(\d+)x(\d+)/.exec(geometry)?.map(Number) ?? []
    if (width && height) await xdotool(`mousemove --window ${id} ${width - 40} ${height - 15} click 1`)
  }
  try {
    // A search dies if any window goes meanwhile, and a click can come before the button is drawn.
    await expect.poll(() => clickQuit().then(() => flotilla.exitCode)).toBe(1)
  } finally {
    flotilla.kill('SIGKILL')
  }
})

test('damage that shows while the app runs spares the other sessions, and the banner has it repaired and started again', async () => {
  garble(folders.dataDir, '"text":"Old 1"')
  await launchUnder([])
  await app.electron.firstWindow()
  await app.rail.getByRole('button', { name: /^Asleep/i }).click()
  await app.row('Old 1').click()
  const banner = app.page.getByRole('region', { name: 'Data folder' })
  await expect(banner).toContainText('The database is damaged')
  await app.row('Old 2').click()
  await expect(app.transcript).toContainText('Old 2')

  await banner.getByRole('button', { name: 'Repair…' }).click()
  await answer(/^Restart Flotilla to repair/, 'Restart and Repair')
  await answerLast(/2 sessions recovered/, 'Continue')
  const owner = () => currentOwner(folders.dataDir)
  await expect.poll(() => owner()?.kind).toBe('app')
  const { pid } = present(owner())
  process.kill(pid)
  // An orphan may stay a zombie, which has no command line.
  await expect.poll(() => readFile(`/proc/${pid}/cmdline`, 'utf8').catch(() => '')).toBe('')
  expect(isSound(folders.dataDir)).toBe(true)
})
