import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from '../support/app.ts'
import { call, gate } from '../support/scripted-endpoint.ts'

const DATE = 'export function day(d: Date) {\n  return d.getDate()\n}\n'
const FIX = { path: 'src/date.ts', old: 'getDate', new: 'getUTCDate' }

test('a task thinks, reads, edits, asks and answers, and all of it is there after a restart', async ({
  launch,
  endpoint,
}) => {
  const model = endpoint.script(
    'Fix the date',
    { thought: 'The zone may matter.', ...call('read', { path: 'src/date.ts' }) },
    call('edit', FIX),
    call('shell', { command: 'echo tests pass', unsandboxed: true }),
    call('shell', { command: 'echo published > out.txt', unsandboxed: true }),
    call('ask-user', { question: 'Which zone do you ship in?', options: ['UTC', 'Local'] }),
    { text: '## Fixed\n\n```ts\nconst day = 1\n```', usage: { input: 6000, cached: 4500, output: 144 } },
  )
  const app = await launch({ files: { 'src/date.ts': DATE } })
  await app.startSession('Fix the date')

  await test.step('a command waits for its approval', async () => {
    await expect(app.ask('Approval')).toContainText('echo tests pass')
    await app.expectMark('Fix the date', 'needs-you')
    await app.expectAccessible()
    await app.button('Allow').click()
    await expect(app.ask('Approval')).toContainText('echo published')
    expect(model.lastHeard()).toContain('tests pass')
  })

  await test.step('a refusal carries its reason to the model', async () => {
    await app.page.getByLabel('Reason for refusing').fill('We publish on Fridays')
    await app.button('Refuse').click()
    await expect(app.ask('Question')).toContainText('Which zone do you ship in?')
    expect(model.lastHeard()).toContain('We publish on Fridays')
    expect(() => readFileSync(join(app.folders.project, 'out.txt'))).toThrow()
  })

  await test.step('the answer to a question reaches the model', async () => {
    await app.button('UTC').click()
    await expect(app.transcript.getByRole('heading', { name: 'Fixed' })).toBeVisible()
    expect(model.lastHeard()).toContain('UTC')
    await app.expectMark('Fix the date', 'idle')
    await expect(app.prompt).toBeFocused()
  })

  await app.restart()

  await test.step('thoughts and calls are one line until opened', async () => {
    await expect(app.fold(/^Thought/)).toBeVisible()
    await expect(app.transcript).not.toContainText('The zone may matter.')
    await app.fold(/^Thought/).click()
    await expect(app.transcript).toContainText('The zone may matter.')
    await expect(app.fold('read src/date.ts')).toContainText('3 lines')
    await expect(app.fold('echo published')).toContainText('Refused')
    await app.fold('edit src/date.ts +1 −1').click()
    await expect(app.page.getByLabel('Changes to src/date.ts')).toContainText('+  return d.getUTCDate()')
    expect(readFileSync(join(app.folders.project, 'src/date.ts'), 'utf8')).toContain('getUTCDate')
  })

  await test.step('code is highlighted', async () => {
    const code = app.transcript.getByLabel('Code', { exact: true })
    const plain = await code.evaluate((box) => getComputedStyle(box).color)
    await expect(code.getByText('const', { exact: true })).not.toHaveCSS('color', plain)
  })

  await test.step('the status panel has the figures', async () => {
    await expect(app.figure('Context')).toHaveText('21%')
    await expect(app.figure('Window')).toHaveText('32,768 tokens')
    await expect(app.figure('Turns')).toHaveText('6 of 100')
    await expect(app.figure('Tokens')).toHaveText('6.1k · 75% kept')
    await expect(app.status).toContainText('Leaves out 5 turns that the server did not report')
  })

  for (const colorScheme of ['light', 'dark'] as const) {
    await app.page.emulateMedia({ colorScheme })
    await app.expectAccessible()
  }
})

test('in ask mode an edit shows its diff, and changes nothing until it is allowed', async ({
  launch,
  endpoint,
}) => {
  const model = endpoint.script('Fix the date', { text: 'Shall I?' })
  const app = await launch({ files: { 'src/date.ts': DATE } })
  const onDisk = (): string => readFileSync(join(app.folders.project, 'src/date.ts'), 'utf8')
  await app.startSession('Fix the date')
  await expect(app.transcript).toContainText('Shall I?')
  await app.button('Mode: Auto').click()
  await app.page.getByRole('menuitemradio', { name: /^Ask/ }).click()
  await expect(app.button('Mode: Ask')).toBeVisible()

  model.add(call('read', { path: FIX.path }), call('edit', FIX), { text: 'Edited.' })
  await app.send('Yes')
  await expect(app.ask('Approval').getByLabel('Changes to src/date.ts')).toContainText('getUTCDate')
  expect(onDisk()).toBe(DATE)
  await app.button('Allow').click()
  await expect(app.transcript).toContainText('Edited.')
  expect(onDisk()).toContain('getUTCDate')
})

test('prompts queue and can be cancelled, Stop ends a task, and the turn cap offers Continue', async ({
  launch,
  endpoint,
}) => {
  const [first, second] = [gate(), gate()]
  const model = endpoint.script(
    'Count',
    { text: 'One, two', gate: first },
    { text: 'Un, deux', gate: second },
  )
  const app = await launch({ files: { 'a.txt': 'a', 'b.txt': 'b' }, config: { max_turns: 2 } })
  await app.startSession('Count')
  await expect(app.transcript).toContainText('One, two')

  const queued = app.page.getByRole('list', { name: 'Queued prompts' }).getByRole('listitem')
  await app.send('In German')
  await app.send('In French')
  await expect(queued).toHaveText([/In German/, /In French/])
  await queued.first().getByRole('button', { name: 'Cancel queued prompt' }).click()
  await expect(queued).toHaveText([/In French/])
  first.release()
  await expect(app.transcript).toContainText('Un, deux')
  await expect(queued).toHaveCount(0)
  expect(JSON.stringify(model.requests)).not.toContain('In German')

  await app.button('Stop').click()
  await expect(app.page.getByRole('article', { name: 'Task cancelled' })).toBeVisible()
  await expect(app.transcript).toContainText('Un, deux')
  await app.expectMark('Count', 'idle')

  model.add(call('read', { path: 'a.txt' }), call('read', { path: 'b.txt' }), { text: 'Both are read.' })
  await app.send('Read both files')
  await expect(app.page.getByRole('article', { name: 'Task stopped' })).toContainText('2 turns')
  await app.button('Continue').click()
  await expect(app.transcript).toContainText('Both are read.')
  await expect(app.button('Continue')).toBeHidden()
})
