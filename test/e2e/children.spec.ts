import { expect, test } from '../support/app.ts'
import { call, gate } from '../support/scripted-endpoint.ts'

test("a grandchild's approval shows on the root, and Stop settles every open ask", async ({
  launch,
  endpoint,
}) => {
  const waiting = { text: 'Waiting.' }
  const second = gate()
  endpoint.script(
    'Ship it',
    call('delegate', { task: 'Pick a zone' }),
    call('delegate', { task: 'Build the app' }),
    waiting,
  )
  endpoint.script('Pick a zone', { ...call('ask-user', { question: 'Which zone?' }), gate: second })
  endpoint.script('Build the app', call('delegate', { task: 'Run the compiler' }), waiting)
  const grandchild = endpoint.script(
    'Run the compiler',
    call('shell', { command: 'echo compiled' }),
    call('shell', { command: 'echo linked' }),
  )
  const app = await launch({ config: { mode: 'ask' } })
  const children = app.status.getByRole('region', { name: 'Children' })
  await app.startSession('Ship it')

  await expect(app.ask('Approval')).toContainText('echo compiled')
  await expect(app.ask('Approval').getByRole('button', { name: 'Run the compiler' })).toBeVisible()
  await app.button('Allow').click()
  await expect(app.ask('Approval')).toContainText('echo linked')
  expect(grandchild.lastHeard()).toContain('compiled')

  await test.step('a second ask waits behind the one that is being read', async () => {
    await app.page.getByLabel('Reason for refusing').fill('Not yet')
    second.release()
    await expect(app.page.getByText('Ask 2 of 2')).toBeVisible()
    await expect(app.ask('Question')).toBeHidden()
    await app.expectAccessible()
    await app.button('Next ask').click()
    await expect(app.ask('Question')).toContainText('Which zone?')
    await app.button('Previous ask').click()
    await expect(app.page.getByLabel('Reason for refusing')).toHaveValue('Not yet')
  })

  await expect(children.getByRole('img', { name: 'Needs you' })).toHaveCount(3)
  await app.button('Stop').click()
  await expect(app.page.getByRole('article', { name: 'Task cancelled' })).toBeVisible()
  await expect(app.page.locator('.ask')).toHaveCount(0)
  await expect(children.getByRole('img', { name: 'Idle' })).toHaveCount(3)
  await children.getByRole('button', { name: 'Run the compiler' }).click()
  await expect(app.fold('echo linked')).toContainText('Cancelled')
})

test('a parent links to its child, hears its report and totals its usage', async ({ launch, endpoint }) => {
  const hold = gate()
  const usage = { input: 1000, cached: 600, output: 100 }
  const parent = endpoint.script(
    'Rename it',
    { ...call('delegate', { task: 'Find the usages' }), usage },
    { text: 'Waiting.', usage },
    { text: 'Renamed.', usage },
  )
  endpoint.script(
    'Find the usages',
    { ...call('read', { path: 'a.txt' }), usage },
    { ...call('read', { path: 'a.txt' }), gate: hold },
    { text: 'It is used **twice**.', usage },
  )
  const app = await launch({ files: { 'a.txt': 'a' } })
  const { page, status, transcript } = app
  const children = status.getByRole('region', { name: 'Children' })
  const link = (mark: string) => transcript.getByRole('button', { name: `${mark} Find the usages` }).first()
  await app.startSession('Rename it')

  await test.step('the child is live while its parent waits, and a pause holds both', async () => {
    await expect(transcript.getByRole('status')).toHaveText('Waiting for 1 child')
    await expect(link('Running')).toBeVisible()
    await expect(children).toContainText('Find the usages 1.1k')
    await app.send('/pause-all')
    await expect(transcript.getByRole('status')).toHaveText('Paused')
    hold.release()
    await app.button('Resume tasks').click()
    await expect(transcript).toContainText('Renamed.')
    await expect(children).toContainText('Find the usages 2.2k')
  })

  await test.step('the report opens, and usage is totalled by source', async () => {
    await app.fold(/^Report/).click()
    await expect(page.getByRole('article', { name: 'Report' })).toHaveText('It is used twice.')
    await expect(status.getByRole('button', { name: 'This session 3.3k scripted-model' })).toBeVisible()
    await expect(status.getByRole('button', { name: 'Children 2.2k scripted-model' })).toBeVisible()
    await status.getByRole('button', { name: 'Total 5.5k' }).click()
    const cells = status.getByRole('table', { name: 'Total' }).getByRole('cell')
    await expect(cells).toHaveText(['5', '5,000', '3,000', '2,000', '500', '0'])
    await app.expectAccessible()
  })

  await test.step('a tool that is off is refused, and a new frame that lacks it says so', async () => {
    const shell = status.getByRole('switch', { name: 'shell' })
    await status.getByRole('button', { name: /^Tools/ }).click()
    await shell.click()
    await expect(shell).not.toBeChecked()
    parent.add(call('shell', { command: 'echo no' }), { text: 'It is off.' }, { text: 'Anew.' })
    await app.send('Run it')
    await expect(app.fold('echo no')).toContainText('Denied')
    await expect(transcript).toContainText('It is off.')
    await app.send('/fresh')
    await expect(transcript).toContainText('This is a new conversation.')
    await app.send('Rename it again')
    await expect(transcript).toContainText('Anew.')
    await shell.click()
    await expect(shell).toHaveAccessibleDescription(/after a fresh start/)
    await app.expectAccessible()
  })

  await test.step("the child's modes end at its parent's, and its link outlasts it", async () => {
    await children.getByRole('button').click()
    await app.button('Mode: Auto').click()
    await expect(page.getByRole('menuitemradio')).toHaveText([/^Plan/, /^Ask/, /^Auto/])
    await app.expectAccessible()
    await page.keyboard.press('Escape')
    await app.send('/delete')
    await app.row('Rename it').click()
    await app.button('Show earlier conversation').click()
    await transcript.press('Home')
    await expect(transcript).toContainText('This child was deleted.')
    await expect(children).toBeHidden()
  })
})
