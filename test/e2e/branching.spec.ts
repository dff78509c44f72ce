import { expect, test } from '../support/app.ts'
import { expectTurns } from '../support/expect-turns.ts'
import { call, gate } from '../support/scripted-endpoint.ts'

test('a conversation can be edited, retried, forked and started afresh', async ({ launch, endpoint }) => {
  const model = endpoint.script('Count', call('read', { path: 'a.txt' }), { text: 'One.' }, { text: 'Eins.' })
  const app = await launch({ files: { 'a.txt': 'a' } })
  const { page, transcript } = app
  const wording = page.getByRole('textbox', { name: 'New wording' })
  const heard = (): string => JSON.stringify(model.requests.at(-1)?.messages)
  async function act(text: string, action: string): Promise<void> {
    const item = transcript.locator('.item', { hasText: text })
    await item.hover()
    await item.getByRole('button', { name: action, exact: true }).click()
  }
  await app.startSession('Count')
  await expect(transcript).toContainText('One.')
  await app.send('In German')

  await test.step('an answer is copied', async () => {
    await act('Eins.', 'Copy answer')
    await expect.poll(() => app.electron.evaluate(({ clipboard }) => clipboard.readText())).toBe('Eins.')
    await transcript.getByText('In German').hover()
    await app.expectAccessible()
  })

  await test.step('an edit takes the place of its prompt and of all that followed', async () => {
    model.add({ text: 'Zwei', gate: gate() }, { text: 'Un.' })
    await app.send('Go on')
    await expect(transcript).toContainText('Zwei')
    await app.button('Edit prompt').nth(1).press('Enter')
    await expect(wording).toBeFocused()
    await wording.press('Escape')
    await expect(app.prompt).toBeFocused()
    await act('In German', 'Edit prompt')
    await expect(wording).toHaveAccessibleDescription(/^The task stops.*Files are not reverted/)
    await app.expectAccessible()
    await wording.fill(' ')
    await expect(app.button('Send edit')).toBeDisabled()
    await wording.fill('In French')
    await wording.press('Enter')
    await expect(transcript.getByRole('article')).toHaveText(['Count', 'One.', 'In French', 'Un.'])
    expect(heard()).not.toMatch(/German|Zwei/)
  })

  await test.step('an answer and a failure are retried', async () => {
    model.add({ error: { status: 500, message: 'Out of memory' } }, { text: 'Une.' })
    await act('Un.', 'Retry')
    await expect(transcript).toContainText('Out of memory')
    await act('Out of memory', 'Retry')
    await expect(transcript.getByRole('article')).toHaveText(['Count', 'One.', 'In French', 'Une.'])
  })

  await test.step('a fork ends at its call, and one from a prompt has that as its draft', async () => {
    await act('In French', 'Fork from here')
    await expect(app.prompt).toHaveValue('In French')
    await expect(transcript.getByRole('article')).toHaveText(['Count', 'One.'])
    await act('a.txt', 'Fork from here')
    await expect(transcript.getByRole('article')).toHaveText(['Count'])
    await expect(app.fold('read a.txt')).toBeVisible()
  })

  await test.step('a full window offers a fresh start, which folds the conversation away', async () => {
    model.add({ error: { status: 400, message: 'The request exceeds the available context size' } })
    await app.send('Too much')
    await expect(app.button('Fresh start')).toBeVisible()
    await app.button('Fresh start').click()
    await expect(transcript).toContainText('This is a new conversation.')
    await expect(transcript.getByRole('article')).toHaveCount(0)
    await app.expectAccessible()
    await app.button('Show earlier conversation').click()
    await expect(transcript).toContainText('Too much')
    await expect(transcript.getByRole('button', { name: /^(Edit prompt|Retry|Resume)$/ })).toHaveCount(0)
    await act('Too much', 'Fork from here')
    await expect(app.prompt).toHaveValue('Too much')
  })
})

test('a search result opens its earlier conversation, and is scrolled to and unfolded', async ({
  launch,
  endpoint,
}) => {
  const steps = Array.from({ length: 60 }, (_, step) => ({
    text: `Step ${step}.\n\n${'A line.\n\n'.repeat(step % 5)}`,
    ...call('read', { path: `${step}.txt` }),
  }))
  const files = Object.fromEntries(steps.map((_, step) => [`${step}.txt`, step === 20 ? 'needle' : 'hay']))
  const model = endpoint.script('Read everything', ...steps, { text: 'That was all.' })
  const app = await launch({ files })
  await app.startSession('Read everything')
  await expectTurns(model, steps.length)
  await expect(app.transcript.getByText('That was all.')).toBeInViewport()

  async function jumpFromElsewhere(): Promise<void> {
    await app.menu('new-session')
    await expect(app.transcript).toBeHidden()
    await app.prompt.fill('/search needle')
    await app.prompt.press('Enter')
    await app.page.getByRole('option', { name: /needle/ }).click()
    await expect(app.transcript.locator('[data-flash]')).toContainText('20.txt')
    await expect(app.transcript.getByText('needle')).toBeInViewport()
    await expect(app.transcript.locator('[data-flash]')).toHaveCount(0)
    await expect(app.transcript.getByText('needle')).toBeInViewport()
  }

  await jumpFromElsewhere()
  await app.send('/fresh')
  await app.button('Show earlier conversation').click()
  await expect(app.transcript.getByText('That was all.')).toBeInViewport()
  await expect(app.button('Hide earlier conversation')).toBeFocused()
  await app.page.keyboard.press('Enter')
  await expect(app.transcript.getByText('This is a new conversation.')).toBeInViewport()
  await jumpFromElsewhere()
})
