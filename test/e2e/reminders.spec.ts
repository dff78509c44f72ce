import { expect, test } from '../support/app.ts'
import { cli } from '../support/cli.ts'
import { call, gate, TOOLLESS_ANSWER } from '../support/scripted-endpoint.ts'

test('notes, reminders and recaps work from the window', async ({ launch, endpoint }) => {
  const model = endpoint.script('Tidy', { text: 'Ready.' })
  const app = await launch({ config: { recaps: true } })
  const { page, transcript } = app
  const notes = transcript.getByRole('article', { name: 'Your note' })
  const recap = page.getByRole('region', { name: 'Recap' })
  const dialog = page.getByRole('dialog', { name: 'Reminders' })
  await app.startSession('Tidy')
  await expect(transcript).toContainText('Ready.')

  await test.step('notes come from the composer and from a script, and start no task', async () => {
    await app.send('/note Use tabs')
    await app.prompt.fill('Wrong')
    await app.button('Add as note').click()
    await notes.filter({ hasText: 'Wrong' }).getByRole('button', { name: 'Remove note' }).click()
    const [{ id }] = JSON.parse((await cli(app.folders, ['sessions', '--json'])).stdout)
    await cli(app.folders, ['note', id, 'CI is red'])
    await expect(notes).toHaveText([/next task\s*Use tabs/, /next task\s*CI is red/])
    await app.prompt.fill(`/note ${'x'.repeat(4001)}`)
    await app.prompt.press('Enter')
    await expect(page.getByText('The note is longer than 4,000 characters')).toBeVisible()
    await expect(app.prompt).toHaveValue(/^\/note x{4001}$/)
    expect(model.requests).toHaveLength(1)
  })

  await test.step('a reminder is set from the keyboard, and the row says when it is due', async () => {
    await app.prompt.fill('/remind Run the tests')
    await app.prompt.press('Enter')
    await expect(dialog.getByLabel('What to do')).toBeFocused()
    await dialog.getByLabel('When').selectOption('Daily at')
    await dialog.getByLabel('Time of day').fill('25:00')
    await page.keyboard.press('Enter')
    await expect(dialog.getByRole('alert')).toContainText('Give a time of day')
    await dialog.getByLabel('Time of day').fill('4:15')
    await page.keyboard.press('Enter')
    await expect(dialog.getByRole('listitem')).toContainText(/Run the tests.*daily at 04:15/)
    await expect(dialog).toContainText('Flotilla must be running')
    await app.expectAccessible()
    await page.keyboard.press('Escape')
    await expect(app.row('Tidy')).toContainText(/reminder \w{3} 04:15/)
  })

  await test.step('when the machine wakes it fires once, with the notes, and a recap greets the user', async () => {
    const held = gate()
    model.add({ ...call('write', { path: 'a.txt', content: 'a' }), gate: held }, { text: 'Tested.' })
    await app.electron.evaluate(({ powerMonitor }) => {
      const { now } = Date
      Date.now = () => now() + 3 * 86_400_000
      powerMonitor.emit('resume')
    })
    await held.reached
    await app.menu('new-session')
    await expect(transcript).toBeHidden()
    held.release()
    await app.expectMark('Tidy', 'unseen')
    await app.row('Tidy').click()
    await expect(recap).toContainText(
      'The task completed, with no check of the result. The agent changed a.txt.',
    )
    await expect(recap).toContainText(TOOLLESS_ANSWER)
    await expect(transcript.getByRole('article', { name: 'Reminder' })).toHaveText(
      /Your reminder\s*Run the tests/,
    )
    await expect(notes).toHaveText([/Your note\s*Use tabs/, /Your note\s*CI is red/])
    expect(model.requests[1]?.messages.at(-1)?.content).toMatch(/Use tabs.*CI is red\n\nRun the tests$/s)
    await app.expectAccessible()
    await app.button('Dismiss recap').click()
    await expect(recap).toBeHidden()
  })

  await test.step('a reminder is cancelled', async () => {
    await app.button('Reminders: 1').click()
    await app.button('Cancel reminder: Run the tests').click()
    await expect(dialog).toContainText('Set one for a nightly task')
    await page.keyboard.press('Escape')
    await expect(app.row('Tidy')).not.toContainText('reminder')
  })
})
