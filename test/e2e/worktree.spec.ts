import { expect, test } from '../support/app.ts'
import { fileIn, gitIn, makeRepository } from '../support/repository.ts'
import { call, gate } from '../support/scripted-endpoint.ts'

test('a second session takes a worktree, is set up, hands a conflict back, and is applied, committed and cleaned up', async ({
  launch,
  endpoint,
}) => {
  const write = (word: string) => call('shell', { command: `echo ${word} > menu.txt` })
  const held = gate()
  endpoint.script('Serve leek', { ...write('leek'), gate: held }, { text: 'Leek it is.' })
  endpoint.script('Serve pea', write('pea'), { text: 'Pea it is.' }, write('both'), { text: 'Resolved.' })
  const app = await launch({ files: { 'menu.txt': 'onion\n' }, config: { mode: 'unrestricted' } })
  const { page } = app
  async function slash(command: string): Promise<void> {
    await app.prompt.fill(command)
    await app.prompt.press('Enter')
  }
  const { project } = app.folders
  const bar = page.getByRole('region', { name: 'Worktree' })
  const dialog = page.getByRole('dialog')
  makeRepository(project)

  await app.startSession('Serve leek')
  await held.reached
  await slash('/project')
  await dialog.getByRole('tab', { name: 'Worktrees' }).click()
  await dialog.getByLabel('Set-up command').fill('echo no network; exit 1')
  await page.keyboard.press('Escape')
  await app.menu('new-session')
  await expect(page.getByRole('switch', { name: 'Worktree' })).toBeChecked()
  await app.send('Serve pea')
  await expect(page.getByRole('region', { name: 'Set-up command' })).toContainText('no network')
  await expect(app.button(/^Copy branch flotilla\/serve-pea-/)).toBeVisible()
  await app.button('Edit command').click()
  await expect(dialog.getByLabel('Set-up command')).toBeFocused()
  await page.keyboard.press('Escape')
  await app.button('Go on without it').click()
  await expect(bar).toContainText('1 file to apply')

  await slash('/delete')
  await expect(dialog).toContainText('has not been applied to the project')
  await app.button('Cancel').click()
  held.release()
  await app.expectMark('Serve leek', 'unseen')
  await app.button('Apply to project').click()
  await expect(bar).toContainText('Nothing was applied: 1 file in conflict')
  await app.expectAccessible()
  expect(fileIn(project, 'menu.txt')).toBe('leek\n')
  await app.button('Hand back to the agent').click()
  await expect(app.transcript).toContainText('Resolved.')

  await app.button('Commit…').click()
  await expect(dialog.getByLabel('Commit message')).toBeFocused()
  await page.keyboard.type('Serve both\n')
  await expect(bar).toContainText('Committed')
  await slash('/apply')
  await expect(bar).toContainText('Applied and committed')
  expect(fileIn(project, 'menu.txt')).toBe('both\n')

  await slash('/worktrees')
  await expect(dialog.getByRole('listitem', { name: 'Serve pea' })).toContainText('Nothing unmerged')
  await app.expectAccessible()
  await app.button(/^Clean up 1/).click()
  await expect(dialog).toContainText('There are no worktrees.')
  await page.keyboard.press('Escape')
  await expect(bar).toContainText('is kept')
  expect(gitIn(project, 'branch', '--list', 'flotilla/*', '--format=%(subject)')).toBe('Serve both')
})
