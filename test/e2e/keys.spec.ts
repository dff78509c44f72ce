import type { Locator } from '@playwright/test'
import { expect, test } from '../support/app.ts'
import { OneWindow } from '../support/one-window.ts'
import { call, gate } from '../support/scripted-endpoint.ts'

const KEYS = { ArrowUp: 38, ArrowDown: 40, Enter: 13, Escape: 27 }
/** The key code that most systems give a key that the input method took. */
const TAKEN = 229

/** Composes a word in the field through Chromium's own input method, with every key that picks a candidate. */
async function compose(field: Locator): Promise<void> {
  await field.focus()
  const before = await field.inputValue()
  await field.evaluate((box: HTMLInputElement) => box.setSelectionRange(box.value.length, box.value.length))
  const devtools = await field.page().context().newCDPSession(field.page())
  await devtools.send('Input.imeSetComposition', { text: 'にほん', selectionStart: 3, selectionEnd: 3 })
  for (const [key, code] of Object.entries(KEYS))
    for (const modifiers of key === 'Enter' ? [0, 2] : [0])
      await devtools.send('Input.dispatchKeyEvent', {
        type: 'rawKeyDown',
        key,
        modifiers,
        // Chromium itself would move the caret on a real arrow.
        windowsVirtualKeyCode: key.startsWith('Arrow') ? TAKEN : code,
      })
  await devtools.send('Input.insertText', { text: '日本' })
  // Some input methods end the composition first, and only then report the key that did it.
  await devtools.send('Input.dispatchKeyEvent', {
    type: 'rawKeyDown',
    key: 'Enter',
    windowsVirtualKeyCode: TAKEN,
  })
  await devtools.detach()
  await expect(field).toHaveValue(`${before}日本`)
  await expect(field).toBeFocused()
}

test('no field acts on a key of an input method, and the quick box completes and recalls', async ({
  launch,
  endpoint,
}) => {
  const held = gate()
  const model = endpoint.script(
    'Begin',
    call('ask-user', { question: 'Which country?' }),
    call('write', { path: 'b.txt', content: 'b' }),
    { text: 'Written.', gate: held },
  )
  const app = await launch({
    config: { mode: 'ask', titles: false },
    files: { 'dates.ts': '', '.agents/skills/greet/SKILL.md': '---\ndescription: Greets\n---\nGreet.' },
  })
  const { page } = app
  const field = (name: string): Locator => page.getByRole('textbox', { name, exact: true })
  const dialog = page.getByRole('dialog')
  async function inDialog(command: string, box: Locator, ...buttons: Locator[]): Promise<void> {
    await app.prompt.fill(`/${command}`)
    await app.prompt.press('Enter')
    for (const button of buttons) await button.click()
    await compose(box)
    await expect(dialog.getByRole('alert')).toHaveCount(0)
    await page.keyboard.press('Escape')
    await expect(dialog).toBeHidden()
  }
  await app.startSession('Begin')

  await test.step('asks, the composer and a title', async () => {
    await compose(field('Your reply'))
    await page.keyboard.press('Enter')
    await compose(field('Reason for refusing'))
    expect(model.lastHeard()).toContain('日本')
    await app.button('Allow').click()
    await held.reached
    await compose(app.prompt)
    await app.menu('rename')
    await compose(field('Title'))
    await page.keyboard.press('Escape')
    await expect(page.getByRole('list', { name: 'Queued prompts' })).toBeHidden()
    held.release()
    await expect(app.button('Retry')).toBeVisible()
    await expect(page.getByRole('article', { name: 'Task cancelled' })).toBeHidden()
    await expect(page.locator('.announcer')).toContainText('The task has ended')
  })

  await test.step('the palette, search and dialogs', async () => {
    await app.menu('palette')
    await compose(dialog.getByRole('combobox'))
    await page.keyboard.press('Escape')
    await inDialog('search', dialog.getByRole('combobox'))
    await inDialog('limits', field('Deadline'))
    await inDialog('remind', field('What to do'))
    await inDialog('settings', field('Temperature'))
    await inDialog('rules', field('Command'), app.button('Add rule'))
    await inDialog('memory', field('Text'), app.button('Add memory'))
  })

  await test.step('an edited prompt and a comment', async () => {
    await app.button('Edit prompt').press('Enter')
    await compose(field('New wording'))
    await page.keyboard.press('Escape')
    await app.prompt.fill('/changes')
    await app.prompt.press('Enter')
    await page.getByRole('group', { name: /^Changes to/ }).press('Enter')
    await compose(field('Comment on line 1'))
  })

  await test.step('the quick box', async () => {
    const quick = await OneWindow.openedBy(app.electron, () => app.menu('quick'))
    const options = quick.page.getByRole('listbox').getByRole('option')
    await compose(quick.prompt)
    await quick.prompt.press('ControlOrMeta+Home')
    await quick.prompt.press('ArrowUp')
    await expect(quick.prompt).toHaveValue('Begin')
    await quick.prompt.press('Escape')
    await expect(quick.prompt).toHaveValue('日本')

    await quick.prompt.fill('/')
    await expect(options).toHaveText([/greet/])
    await quick.prompt.press('Enter')
    await quick.prompt.pressSequentially('@dat')
    await expect(options).toHaveText([/dates\.ts/])
    await quick.prompt.press('Tab')
    await expect(quick.prompt).toHaveValue('/greet `dates.ts` ')
    await quick.prompt.pressSequentially('@')
    await expect(options.first()).toBeVisible()
    await quick.prompt.press('Escape')
    await expect(options).toHaveCount(0)
    await expect(quick.prompt).toBeFocused()
  })
  expect(model.requests).toHaveLength(3)
})
