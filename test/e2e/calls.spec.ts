import { expect, test } from '../support/app.ts'
import { call, gate, type ScriptedReply } from '../support/scripted-endpoint.ts'

const STEPS = 44
/** Each prompt is 300 tokens longer than the last, of which 100 are the last reply. */
const usageAt = (step: number) => ({
  input: 1400 + step * 300,
  cached: step === 0 ? 0 : 1200 + step * 300,
  output: 100,
})

test('the Calls tab charts and lists every call, and names each break', async ({ launch, endpoint }) => {
  const held = gate()
  const claims: Record<number, number> = { 2: 1300, 41: 13_690 }
  const replies = Array.from(
    { length: STEPS },
    (_, step): ScriptedReply => ({
      ...(step < STEPS - 1
        ? call('read', { path: 'a.txt', offset: step + 1, limit: 1 })
        : { text: 'All read.' }),
      usage: { ...usageAt(step), cached: claims[step] ?? usageAt(step).cached },
      gate: step === 0 ? held : undefined,
    }),
  )
  const model = endpoint.script('Read it', ...replies)
  const app = await launch({ files: { 'a.txt': 'line\n'.repeat(STEPS) } })
  const table = () => app.status.getByRole('table', { name: 'Calls' })
  const steps = () => table().locator('tbody th')
  const step = (number: number) =>
    table().locator('tbody', { has: app.page.locator(`th:text-is("${number}")`) })
  await app.startSession('Read it')

  await test.step('the keyboard reaches the tab, where a call shows before it ends', async () => {
    await app.status.getByRole('tab', { name: 'Changes' }).focus()
    await app.page.keyboard.press('ArrowRight')
    await expect(step(0)).toContainText('Running…')
    held.release()
    await expect(app.transcript).toContainText('All read.')
  })

  await test.step('the newest page has the figures and flags the impossible claim', async () => {
    await expect(step(43).getByRole('cell')).toHaveText(['14,100', '200', '100', /to the first token/])
    await expect(steps()).toHaveCount(40)
    await expect(app.status.getByRole('img', { name: /^Tokens of 40 calls: .* 0 breaks/ })).toBeVisible()
    await expect(step(41)).toContainText('Doubtful count. The server had seen only 13,500 tokens')
    await expect(app.figure('Breaks')).toHaveText('1')
    await app.expectAccessible()
  })

  await test.step('an older page has the break, and keeps the focus', async () => {
    await app.button('Older').press('Enter')
    await expect(steps()).toHaveText(['3', '2', '1', '0'])
    await expect(step(2)).toContainText('State evicted. 500 tokens read again.')
    await expect(app.button('Older')).toBeFocused()
    await app.button('Newer').press('Enter')
    await expect(steps().first()).toHaveText('43')
  })

  await test.step('a retry that loses the opening is named, and the flagged calls can be listed alone', async () => {
    model.add({ text: 'Again.', usage: usageAt(0) })
    await app.send('/retry')
    await app.status.getByRole('switch', { name: 'Flagged only' }).press('Space')
    await expect(steps()).toHaveText(['44', '41', '2'])
    await expect(step(44)).toContainText('History edited.')
  })

  await test.step('the records outlast a restart, and a command shows them', async () => {
    await app.restart()
    await app.row('Read it').click()
    await app.menu('toggle-inspector')
    await app.send('/calls')
    await expect(app.figure('Breaks')).toHaveText('2')
  })

  await test.step('a session that has made no call says what will show', async () => {
    await app.send('/fork')
    await expect(app.status).toContainText('No calls yet')
  })
})
