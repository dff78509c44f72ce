import { expect, test } from '../support/app.ts'
import { cli } from '../support/cli.ts'
import { call } from '../support/scripted-endpoint.ts'

test('a session is given instructions, skills and memory, and Settings shows and edits them', async ({
  launch,
  endpoint,
}) => {
  const model = endpoint.script(
    '/greet Ada',
    call('memory', { action: 'remember', text: 'Ada likes tea.' }),
    { text: 'Greeted.' },
  )
  const second = endpoint.script('Make a drink', { text: 'Made.' })
  const third = endpoint.script('/greet Bob', { text: 'Hello, Bob.' })
  const app = await launch({
    config: { titles: false },
    files: {
      'AGENTS.md': 'Use tabs.',
      '.agents/skills/greet/SKILL.md':
        '---\ndescription: Use when: someone arrives\n---\nGreet $ARGUMENTS warmly.',
      '.claude/skills/broken/SKILL.md': '---\nname: broken\ndescription: "Never closed\n---\n',
    },
  })
  const dialog = app.page.getByRole('dialog', { name: 'Settings' })
  const list = (name: string) => dialog.getByRole('list', { name })

  await test.step('a skill is called from the new-session screen, and the transcript shows what was given', async () => {
    await app.chooseProject()
    await app.prompt.pressSequentially('/gr')
    await expect(app.page.getByRole('option', { name: /greet Use when: someone arrives/ })).toBeVisible()
    await app.prompt.press('Enter')
    await app.prompt.pressSequentially('Ada')
    await app.prompt.press('Enter')
    await expect(app.transcript).toContainText('Greeted.')
    expect(JSON.stringify(model.requests[0]?.messages)).toMatch(/Use tabs.*greet Ada.*Greet Ada warmly/)
    await app.fold(/Instructions AGENTS.md ~\d+ tokens/).click()
    await expect(app.transcript).toContainText('Use tabs.')
    await expect(app.status.getByRole('list', { name: 'What fills the window' })).toContainText(
      'Instructions',
    )
    await app.status.getByRole('button', { name: 'Memories 1 of 1' }).click()
    await app.status.getByLabel('ada-likes-tea').selectOption('mute')
    await expect(app.status.getByRole('button', { name: 'Memories 0 of 1' })).toBeVisible()
  })

  await test.step('the pages show what is loaded, its cost, and what failed', async () => {
    await app.prompt.fill('/instructions')
    await app.prompt.press('Enter')
    await expect(list('Instructions')).toContainText(/AGENTS.md.*\d+ tokens/)
    await dialog.getByRole('tab', { name: 'Skills' }).click()
    await expect(list('Skills')).toContainText('Line 3: the quote is never closed.')
    await app.expectAccessible()
  })

  await test.step('a memory is added, edited, deleted and brought back', async () => {
    await dialog.getByRole('tab', { name: 'Memory' }).click()
    await app.button('Add memory').click()
    await dialog.getByLabel('Text').fill('Cups\nThey are on the top shelf.')
    await dialog.getByLabel('Where it holds').selectOption('user')
    await app.expectAccessible()
    await app.button('Save').click()
    await app.button('Edit ada-likes-tea').click()
    await dialog.getByLabel('Text').fill('Ada likes coffee.')
    await dialog.getByLabel('Text').press('Control+Enter')
    await expect(dialog.getByLabel('Text')).toBeHidden()
    await app.button('Delete cups').click()
    await expect(list('Memories')).not.toContainText('Cups')
    await app.button('Undo').click()
    await expect(list('Memories')).toContainText(/Ada likes coffee.*Cups/)
    await app.page.keyboard.press('Escape')
  })

  await test.step('a new session preloads one entry', async () => {
    await app.menu('new-session')
    await app.button('Memories: 2 of 2').click()
    await app.page.getByLabel('cups').selectOption('preload')
    await app.page.keyboard.press('Escape')
    await app.send('Make a drink')
    await expect(app.fold(/Memory 1 listed, 1 preloaded/)).toBeVisible()
    await expect(app.transcript).toContainText('Made.')
    expect(JSON.stringify(second.requests[0]?.messages)).toMatch(/top shelf.*Ada likes coffee/)
  })

  await test.step('the command line hands the app a skill and a muted entry', async () => {
    const { stdout, stderr } = await cli(app.folders, ['run', '--mute-memory', 'cups', '/greet Bob'])
    expect(stdout).toBe('Hello, Bob.')
    expect(stderr).toMatch(/▸ instructions: AGENTS.md.*▸ memory: 1 listed.*▸ skill: greet/s)
    expect(JSON.stringify(third.requests[0]?.messages)).toContain('Greet Bob warmly')
  })
})
