import { expect, test } from '../support/app.ts'
import { App } from '../support/app-driver.ts'
import { makeFolders, writeConfig } from '../support/folders.ts'
import { addManySessions, LONG, RARE_WORD, SHORT } from '../support/many-sessions.ts'
import { SampleText } from '../support/sample-text.ts'
import { gate, SCRIPTED_MODEL } from '../support/scripted-endpoint.ts'

test('a 5,000-message session opens at its end, reaches its start, and takes 200 KB while the user types and scrolls', async ({
  endpoint,
}) => {
  const folders = makeFolders()
  addManySessions(folders.dataDir, folders.root, { sessions: 2, messages: 5000 })
  writeConfig(folders.dataDir, {
    endpoint: endpoint.url,
    model: SCRIPTED_MODEL,
    context: 500_000,
    recaps: false,
  })
  const app = new App(folders)
  const drawn = (): Promise<number> => app.transcript.locator('*').count()
  const shows = (text: string): Promise<void> => expect(app.transcript.getByText(text)).toBeInViewport()
  try {
    await app.start()
    await app.row(LONG.title).click()
    await shows(LONG.last)

    await test.step('a page that is added above moves nothing', async () => {
      const height = (): Promise<number> => app.transcript.evaluate((box) => box.scrollHeight)
      const before = await height()
      expect(before).toBeLessThan(20_000)
      await app.transcript.evaluate((box) => box.scrollTo(0, 0))
      await expect.poll(() => app.transcript.evaluate((box) => box.scrollTop)).toBeGreaterThan(before / 2)
    })

    await test.step('a search hit in the first answer is found and shown', async () => {
      await app.row(SHORT.title).click()
      await app.menu('search')
      await app.page.getByRole('combobox').fill(RARE_WORD)
      await app.page.getByRole('option', { name: RARE_WORD }).click()
      await expect(app.transcript.locator('[data-flash]')).toContainText(RARE_WORD)
      await expect(app.transcript.locator('[data-flash]')).toBeInViewport()
      await expect(app.transcript.locator('pre span[style]').first()).toBeAttached()
    })

    const hold = gate()
    endpoint.script('', { text: `${new SampleText(1).markdown(200_000)}The very end.`, gate: hold })
    await app.send('Write it all out.')
    await app.prompt.pressSequentially('typed meanwhile')
    await shows('The very end.')
    await expect(app.prompt).toHaveValue('typed meanwhile')
    expect(await drawn()).toBeLessThan(1500)

    await app.transcript.press('Home')
    await shows(LONG.first)
    hold.release()
    await app.expectMark(LONG.title, 'idle')
    await shows(LONG.first)
    await app.button('Jump to latest').click()
    await shows('The very end.')
    await app.row(SHORT.title).click()
    await shows(SHORT.last)
    await app.row(LONG.title).click()
    await expect(app.transcript.locator('.markdown-waiting')).toHaveCount(0)
    await shows('The very end.')
    expect(await drawn()).toBeLessThan(1500)
  } finally {
    await app.quit().finally(folders.remove)
  }
  expect(app.errors).toEqual([])
})
