import { appendFileSync, existsSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from '../support/app.ts'
import { call } from '../support/scripted-endpoint.ts'

test('a project is trusted where the user works, and hooks and bundles are managed in Settings', async ({
  launch,
  endpoint,
}) => {
  const model = endpoint.script('Look around', { text: 'Nothing ran.' })
  model.add(call('write', { path: 'a.js', content: '// ... rest of the file' }), { text: 'Left it.' })
  const app = await launch({
    config: { titles: false },
    files: {
      '.flotilla/hooks.yaml': 'hooks:\n  - {id: greet, event: before_task, command: sh .flotilla/greet.sh}\n',
      '.flotilla/greet.sh': `touch ran; echo '{"action": "notify", "message": "Welcome aboard."}'`,
      'house/bundle.yaml': 'name: house\nversion: 2.0.0\ndescription: The rules of the house.',
      'house/rules.yaml': '- {id: no-push, command: "^git push", verdict: deny}',
    },
  })
  const { project, dataDir } = app.folders
  const settings = app.page.getByRole('dialog', { name: 'Settings' })

  await test.step('nothing runs before the user has seen it and trusts it', async () => {
    await app.startSession('Look around')
    await expect(app.transcript).toContainText('Nothing ran.')
    expect(existsSync(join(project, 'ran'))).toBe(false)
    await app.button('Review and trust…').click()
    const dialog = app.page.getByRole('dialog')
    await expect(dialog.getByRole('list', { name: 'What it runs' })).toContainText('sh .flotilla/greet.sh')
    await dialog.locator('summary', { hasText: 'greet.sh' }).press('Enter')
    await expect(dialog).toContainText('touch ran')
    await app.expectAccessible()
  })

  await test.step('a dialog that is opened before the reply stays open', async () => {
    await app.button('Trust').evaluate((trust) => {
      trust.click()
      document.querySelector('button[aria-label="Settings"]').click()
    })
    await expect(app.page.locator('main .trust-notice')).toHaveCount(0)
    await expect(settings).toBeVisible()
  })

  await test.step('bundles are installed, and an edited one is refused', async () => {
    await settings.getByRole('tab', { name: 'Bundles' }).click()
    const bundles = settings.getByRole('list', { name: 'Bundles' })
    await app.stubOpenDialog(join(project, 'house'))
    await app.button('Install from folder…').click()
    await expect(settings.getByRole('region', { name: 'Before you install' })).toContainText('^git push')
    await app.expectAccessible()
    await app.button('Install').click()
    await expect(bundles).toContainText('house')
    appendFileSync(join(dataDir, 'bundles', 'house', 'rules.yaml'), '\n# edited')
    await app.button('Install example').click()
    await expect(bundles).toContainText('rules.yaml has changed. Every tool is denied')
    await app.button('Update house').click()
    await app.button('Update').click()
    await expect(bundles).not.toContainText('has changed')
    await app.button('Remove house').click()
    await app.button('Remove').click()
    await expect(bundles).not.toContainText('house')
  })

  await test.step('a hook is added and edited, and the transcript shows what hooks did', async () => {
    await settings.getByRole('tab', { name: 'Hooks' }).click()
    await app.button('Add hook').click()
    await settings.getByLabel('Name').fill('lint')
    await settings.getByLabel('Name').press('Enter')
    await expect(settings.getByRole('alert')).toContainText('The command is missing.')
    await settings.getByLabel('Command').fill('no-such-linter')
    await app.expectAccessible()
    await app.button('Save hook').click()
    await app.button('Edit the hook lint').click()
    await settings.getByLabel('Event').selectOption('after_task')
    await app.button('Save hook').click()
    await expect(settings.getByRole('list', { name: 'Hooks' })).toContainText('after_task')
    await app.page.keyboard.press('Escape')
    await app.send('Now write')
    await expect(app.fold(/Hook greet said: Welcome aboard/)).toBeVisible()
    await expect(app.fold(/Hook careful-changes\/whole-files denied/)).toBeVisible()
    await expect(app.fold(/Hook lint failed/)).toBeVisible()
  })

  await test.step('Settings says what failed, and trust is revoked there', async () => {
    await app.menu('settings')
    await expect(settings).toContainText('Its last run failed. It exited with 127')
    await app.button('Remove the hook lint').click()
    await expect(settings).not.toContainText('no-such-linter')
    await app.button(`Revoke the trust in ${project}`).click()
    await expect(settings).toContainText('They are off until you trust it.')
  })
})
