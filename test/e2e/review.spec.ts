import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from '../support/app.ts'
import { call } from '../support/scripted-endpoint.ts'

const DATE = 'export function day(d: Date) {\n  return d.getDate()\n}\n'

test('changes are reviewed, commented on, reverted and rewound', async ({ launch, endpoint }) => {
  const model = endpoint.script(
    'Fix it',
    call('read', { path: 'date.ts' }),
    call('edit', { path: 'date.ts', old: 'getDate', new: 'getUTCDate' }),
    call('shell', { command: 'seq 5000 > long.txt' }),
    { text: 'Fixed.' },
    { text: 'Noted.' },
  )
  const script = "require('fs').writeFileSync(process.argv[1] + '.opened', process.argv[2])"
  const editor = `"${process.execPath}" -e "${script}" {file} {line}`
  const app = await launch({ files: { 'date.ts': DATE }, config: { editor, mode: 'unrestricted' } })
  const at = (name: string): string => join(app.folders.project, name)
  const read = (name: string): string | null => (existsSync(at(name)) ? readFileSync(at(name), 'utf8') : null)
  const diff = () => app.page.getByRole('group', { name: /^Changes to/ })
  const press = (key: string) => app.page.keyboard.press(key)
  await app.startSession('Fix it')
  await expect(app.transcript).toContainText('Fixed.')
  await expect(app.row('Fix it')).toContainText('+5k −1')

  await test.step('the keyboard opens a highlighted diff and comments on a line', async () => {
    await app.prompt.fill('/changes')
    await press('Enter')
    await expect(diff()).toBeFocused()
    await expect(diff().locator('[data-kind="added"] code span', { hasText: 'return' })).toHaveAttribute(
      'style',
      /keyword/,
    )
    await press('ArrowDown')
    await press('Enter')
    await expect(app.page.getByRole('textbox', { name: 'Comment on line 2' })).toBeFocused()
    await app.page.keyboard.type('Why UTC?')
    await press('Enter')
    await app.button('Side by side').click()
    await expect(diff().locator('.diff-row').nth(1)).toContainText(/getDate.*getUTCDate/)
    await app.expectAccessible()
  })

  await test.step('the editor gets the file and the line', async () => {
    await app.button('Open in the editor').click()
    await expect.poll(() => read('date.ts.opened')).toBe('2')
  })

  await test.step('a long diff draws only what is in view, and its file is reverted', async () => {
    await diff().press(']')
    await expect(diff()).toHaveAccessibleName('Changes to long.txt')
    await diff().press('End')
    await expect(diff().locator('code', { hasText: /^5000$/ })).toBeInViewport()
    expect(await diff().locator('.diff-row').count()).toBeLessThan(200)
    await app.button('Revert').click()
    await expect(diff()).toContainText('Why UTC?')
    expect(read('long.txt')).toBeNull()
    await diff().press('Escape')
    await expect(app.transcript).toContainText('Reverted long.txt')
  })

  await test.step('comments outlast a restart, and become the next prompt', async () => {
    await app.restart()
    await app.status.getByRole('tab', { name: 'Changes' }).click()
    await app.prompt.fill('A draft')
    await app.button('Send 1 comment').click()
    await expect(app.transcript).toContainText('Noted.')
    expect(JSON.stringify(model.requests.at(-1)?.messages)).toMatch(
      /undone changes.*long\.txt.*date\.ts, line 2.*Why UTC\?/,
    )
    await expect(app.prompt).toHaveValue('A draft')
  })

  await test.step('a rewind warns of an overlap, and is itself undone', async () => {
    const mine = DATE.replace('getDate', 'getDay')
    writeFileSync(at('date.ts'), mine)
    await app.button('Rewind to before this prompt').first().press('Enter')
    const dialog = app.page.getByRole('dialog')
    await expect(dialog.getByRole('alert')).toContainText('1 file could lose work')
    await app.expectAccessible()
    await dialog.getByRole('checkbox', { name: 'date.ts' }).check()
    await app.button('Rewind anyway').click()
    await expect(app.prompt).toHaveValue('Fix it\n\nA draft')
    await expect(app.prompt).toBeFocused()
    await expect(app.transcript.getByRole('article')).toHaveCount(0)
    expect(read('date.ts')).toBe(DATE)
    await app.button('Undo: Rewound 2 prompts and 1 file').click()
    await expect(app.prompt).toHaveValue('A draft')
    await expect(app.transcript).toContainText('Noted.')
    expect(read('date.ts')).toBe(mine)
    await app.prompt.fill('/undo')
    await press('Enter')
    await expect(dialog).toContainText('Why UTC?')
  })
})
