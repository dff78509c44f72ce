import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from '../support/app.ts'

test('Settings writes config.yaml, and shows a hand edit or says what is wrong with it', async ({
  launch,
}) => {
  const app = await launch()
  const path = join(app.folders.dataDir, 'config.yaml')
  const config = (): string => readFileSync(path, 'utf8')
  await app.menu('settings')
  const dialog = app.page.getByRole('dialog', { name: 'Settings' })
  const turnCap = dialog.getByLabel('Turn cap')

  await dialog.getByRole('tab', { name: 'Tasks' }).click()
  await turnCap.fill('many')
  await turnCap.press('Enter')
  await expect(dialog.getByRole('alert')).toHaveText([/must be a whole number/])
  await app.expectAccessible()
  await turnCap.fill('25')
  await turnCap.press('Enter')
  await expect.poll(config).toContain('max_turns: 25')

  const good = config().replace('max_turns: 25', 'max_turns: 40')
  writeFileSync(path, good)
  await expect(turnCap).toHaveValue('40')

  writeFileSync(path, good.replace('max_turns: 40', 'max_turns: lots'))
  await expect(dialog.getByRole('alert')).toHaveText([/max_turns/])
  writeFileSync(path, good)
  await expect(dialog.getByRole('alert')).toHaveCount(0)

  // A field that is left for another page is saved.
  await turnCap.fill('30')
  await dialog.getByRole('tab', { name: 'Desktop' }).click()
  await expect.poll(config).toContain('max_turns: 30')

  // The native colour shows wherever the page is not yet drawn, as in a resize.
  const nativeColour = (): Promise<string | undefined> =>
    app.electron.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0]?.getBackgroundColor())
  for (const [theme, hex, rgb] of [
    ['Dark', '#17181B', 'rgb(23, 24, 27)'],
    ['Light', '#FFFFFF', 'rgb(255, 255, 255)'],
  ] as const) {
    await dialog.getByLabel('Theme').selectOption(theme)
    await expect(app.page.locator('body')).toHaveCSS('background-color', rgb)
    await expect.poll(nativeColour).toBe(hex)
  }

  await dialog.getByLabel('Theme').press('Escape')
  await expect(dialog).toBeHidden()
  await expect(app.prompt).toBeFocused()
})
