import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from '../support/app.ts'
import { OneWindow } from '../support/one-window.ts'
import { call } from '../support/scripted-endpoint.ts'

test('the palette runs commands, and finds sessions and messages from any window', async ({
  launch,
  endpoint,
}) => {
  endpoint.script('Café menu', { text: 'The croissant is overpriced.' })
  endpoint.script('Bravo', call('delegate', { task: 'Scout' }), { text: 'Waiting.' }, { text: 'Heard.' })
  endpoint.script('Scout', { text: 'Scouted.' })
  const app = await launch()
  const { page } = app
  const heading = page.getByRole('heading', { level: 1 })
  const selected = page.getByRole('option', { selected: true })
  await app.startSession('Café menu')
  await app.expectMark('Café menu', 'idle')
  await app.startSession('Bravo')
  await expect(app.transcript).toContainText('Waiting.')

  async function run(query: string, expected: string): Promise<void> {
    await app.menu('palette')
    await page.getByRole('combobox').fill(query)
    await expect(selected).toContainText(expected)
    await app.expectAccessible()
    await page.keyboard.press('Enter')
  }

  await run('pause', 'Pause all')
  await app.rail.getByRole('button', { name: 'Resume all' }).click()
  await expect(app.rail.getByText('Paused')).toBeHidden()
  await run('CAFE', 'Café menu')
  await expect(heading).toHaveText('Café menu')
  await run('mode plan', 'Mode: Plan')
  await expect(app.button('Mode: Plan')).toBeVisible()
  await run('rename', 'Rename')
  await expect(page.getByRole('textbox', { name: 'Title' })).toBeFocused()
  await page.keyboard.type('Bakery\n')
  await expect(heading).toHaveText('Bakery')

  await app.menu('search')
  await page.getByRole('combobox').fill('"( no such * words')
  await expect(page.getByRole('dialog')).toContainText('Nothing matches')
  await app.expectAccessible()
  await page.keyboard.press('Escape')
  await expect(app.prompt).toBeFocused()

  await app.row('Bravo').click()
  await expect(heading).toHaveText('Bravo')
  const own = await OneWindow.openedBy(app.electron, () => app.menu('open-window'))
  const ownHeading = own.page.getByRole('heading', { level: 1 })

  async function findFromOwn(words: string): Promise<void> {
    await own.focus()
    await app.menu('search')
    await own.page.getByRole('combobox').fill(words)
    await own.page.getByRole('option').locator('mark').first().click()
  }

  await test.step("a session's own window keeps to its tree", async () => {
    await own.page.keyboard.type('/search Scouted\n')
    await own.page.getByRole('option', { name: /Scout · Answer/ }).click()
    await expect(ownHeading).toHaveText('Scout')
    await own.button('Parent: Bravo').click()
    await expect(ownHeading).toHaveText('Bravo')
    await findFromOwn('croissant')
    await expect(heading).toHaveText('Bakery')
    await expect(ownHeading).toHaveText('Bravo')
  })

  await test.step('it closes with its session, and the main window offers the undo', async () => {
    await own.focus()
    await Promise.all([own.page.waitForEvent('close'), app.menu('delete')])
    await expect(app.row('Bravo')).toBeHidden()
    await expect(heading).toHaveText('Bakery')
    await app.button('Undo').click()
    await expect(app.row('Scout')).toBeVisible()
  })
})

test('the quick box keeps a draft of its own, and starts a task', async ({ launch, endpoint }) => {
  endpoint.script('Alpha', { text: 'Done.' })
  const app = await launch({ config: { kinds: { review: { description: 'Reviews a change.' } } } })
  const open = (): Promise<OneWindow> => OneWindow.openedBy(app.electron, () => app.menu('quick'))
  /** The window closes on the key's way down, which fails the rest of the press. */
  const closeWith = ({ page }: OneWindow, key: string): Promise<unknown> =>
    Promise.all([page.waitForEvent('close'), page.keyboard.down(key).catch(() => undefined)])
  await app.prompt.fill('For the main window')

  let quick = await open()
  await expect(quick.prompt).toBeFocused()
  await quick.page.keyboard.type('Alpha\n')
  await expect(quick.page.getByRole('alert')).toContainText('Choose the folder')
  await quick.expectAccessible()
  await closeWith(quick, 'Escape')

  quick = await open()
  await expect(quick.prompt).toHaveValue('Alpha')
  await app.stubOpenDialog(app.folders.project)
  await quick.button('Choose folder…').click()
  await expect(quick.page.getByLabel('Project')).toHaveValue(app.folders.project)
  await closeWith(quick, 'Enter')
  await app.expectMark('Alpha', 'unseen')
  await expect(app.prompt).toHaveValue('For the main window')

  quick = await open()
  await expect(quick.prompt).toHaveValue('')
  await quick.close()

  await test.step('Settings has its shortcut, the hidden tools and the kinds', async () => {
    const config = (): string => readFileSync(join(app.folders.dataDir, 'config.yaml'), 'utf8')
    await app.menu('settings')
    const dialog = app.page.getByRole('dialog', { name: 'Settings' })
    await dialog.getByRole('tab', { name: 'Sessions' }).click()
    await expect(dialog).toContainText('Reviews a change.')
    await dialog.getByRole('checkbox', { name: 'shell' }).check()
    await dialog.getByRole('checkbox', { name: 'job' }).check()
    await expect.poll(config).toMatch(/children_hide:[^#]*shell[^#]*job/)
    await dialog.getByRole('tab', { name: 'Desktop' }).click()
    const shortcut = dialog.getByLabel('Quick box shortcut')
    await shortcut.fill('Ctrl+Banana')
    await shortcut.press('Enter')
    await expect(dialog.getByRole('alert')).toContainText('Banana')
    await shortcut.fill('')
    await shortcut.press('Enter')
    await expect(shortcut).toHaveValue('off')
    await expect(dialog.getByRole('alert')).toHaveCount(0)
  })
})
