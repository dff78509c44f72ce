import { appendFileSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from '../support/app.ts'
import { call } from '../support/scripted-endpoint.ts'

test('rules are added and tried in Settings, a plan is approved, and an approval lasts until it is revoked', async ({
  launch,
  endpoint,
}) => {
  const touch = call('shell', { command: 'touch made' })
  const write = (path: string) => call('write', { path, content: 'x' })
  const model = endpoint.script('Ship it', { text: 'First write, then push.' })
  model.add(write('a'), write('b'), call('shell', { command: 'env git push' }), touch, { text: 'Finished.' })
  model.add(write('c'), { text: 'Left it.' })
  const app = await launch({ config: { mode: 'plan', titles: false } })
  const configPath = join(app.folders.dataDir, 'config.yaml')
  appendFileSync(configPath, '# My own words\n')
  const dialog = app.page.getByRole('dialog', { name: 'Settings' })
  const card = app.ask('Approval')

  await test.step('a rule is added, tried, removed and brought back', async () => {
    await app.menu('settings')
    await dialog.getByRole('tab', { name: 'Rules' }).click()
    await expect(dialog.getByRole('list', { name: 'Built-in rules' })).toContainText('force-push')
    await app.button('Add rule').click()
    const command = dialog.getByLabel('Command', { exact: true })
    await command.fill('^git (push')
    await command.press('Enter')
    await expect(dialog.getByRole('alert')).toContainText('not a valid regex')
    await app.expectAccessible()
    await command.fill('^git push')
    await dialog.getByLabel('Reason').fill('I push myself')
    await command.press('Enter')
    await dialog.getByLabel('Command to try').fill('ls && sh -c "git push"')
    const verdict = dialog.getByRole('status', { name: 'Verdict' })
    await expect(verdict).toContainText('Reason: I push myself')
    await app.button('Remove the rule deny-git-push').click()
    await expect(verdict).toContainText('No rule applies')
    await app.button('Undo').click()
    await expect(verdict).toContainText('Deny')
    expect(readFileSync(configPath, 'utf8')).toMatch(/^(?=.*# My own words)(?=.*id: deny-git-push)/s)
    await app.page.keyboard.press('Escape')
  })

  await test.step('an approved plan runs in the chosen mode, under the rule', async () => {
    await app.startSession('Ship it')
    await app.page.getByLabel('Mode to run the plan in').selectOption('ask')
    await app.button('Approve and run').click()
    await card.getByLabel('For this project').check()
    await expect(card).toContainText('Allows changing files in the project')
    await app.expectAccessible()
    await app.button('Allow').click()
    await expect(card).toContainText('touch made')
    await card.getByLabel('Reason for refusing').fill('Not now')
    await app.button('Refuse').click()
    await expect(app.transcript).toContainText('Finished.')
    await expect(app.fold(/Denied · rule deny-git-push/)).toBeVisible()
    await expect(app.fold(/Refused · “Not now”/)).toBeVisible()
    expect(JSON.stringify(model.requests[1]?.messages)).toContain('Plan mode has ended')
  })

  await test.step('a revoked approval asks again', async () => {
    await app.menu('settings')
    await dialog.getByRole('tab', { name: 'Approvals' }).click()
    await app.button('Revoke').press('Enter')
    await expect(app.button('Revoke')).toBeHidden()
    await app.page.keyboard.press('Escape')
    await app.send('One more')
    await app.button('Refuse').click()
    await expect(app.transcript).toContainText('Left it.')
    expect(readdirSync(app.folders.project).sort()).toEqual(['a', 'b'])
  })
})
