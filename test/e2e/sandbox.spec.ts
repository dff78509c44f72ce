import { existsSync, mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from '../support/app.ts'
import { call } from '../support/scripted-endpoint.ts'

test('commands run in the sandbox unasked, and the window offers the ways on when it blocks one', async ({
  launch,
  endpoint,
}) => {
  const publish = { command: 'touch ../out/report' }
  const model = endpoint.script(
    'Publish',
    call('shell', { command: 'echo built' }),
    call('shell', { command: 'touch ../report' }),
    call('shell', { command: 'touch ../notice', unsandboxed: true }),
    { text: 'Published.' },
  )
  const app = await launch()
  const out = join(app.folders.root, 'out')
  mkdirSync(out)
  await expect(app.button('Sandbox on')).toBeVisible()
  await app.startSession('Publish')
  await expect(app.ask('Approval')).toContainText('outside the sandbox')
  expect(model.lastHeard()).toContain('unsandboxed: true')
  await app.button('Allow').click()
  await expect(app.fold('touch ../notice')).toContainText('No sandbox')
  await expect(app.fold('echo built')).not.toContainText('sandbox')
  await expect(app.fold('touch ../report')).toContainText('Write blocked')
  await app.fold('touch ../report').click()

  await app.button('Sandbox on').press('Enter')
  const card = app.page.getByRole('dialog', { name: 'Sandbox on' })
  await expect(card).toContainText('cannot reach the network')
  await app.expectAccessible()
  await card.getByRole('button', { name: 'Allow more…' }).press('Enter')
  await expect(app.page.getByRole('switch', { name: 'Network' })).toBeFocused()
  const paths = app.page.getByLabel('Writable paths')
  await paths.fill('out')
  await paths.press('Enter')
  await expect(app.page.getByRole('alert')).toContainText('Give a whole path')
  await paths.fill(out)
  await paths.press('Enter')
  await expect(app.button(`Remove ${out}`)).toBeVisible()
  await app.page.getByRole('switch', { name: 'Network' }).click()
  await expect(app.page.getByRole('switch', { name: 'Network' })).toBeChecked()
  await app.expectAccessible()
  await app.page.keyboard.press('Escape')

  model.add(call('shell', publish), { text: 'Published again.' })
  await app.send('Again')
  await expect(app.transcript).toContainText('Published again.')
  expect(existsSync(join(out, 'report'))).toBe(true)
})

test('with no sandbox the window says why, and a command asks', async ({ launch, endpoint }) => {
  endpoint.script('Touch', call('shell', { command: 'touch made' }), { text: 'Touched.' })
  const app = await launch({ env: { FLOTILLA_BWRAP: '/bin/false' } })
  await app.button('Sandbox off').click()
  await expect(app.page.getByRole('dialog', { name: 'Sandbox off' })).toContainText(/blocks it|turned off/)
  await app.page.keyboard.press('Escape')
  await app.startSession('Touch')
  await expect(app.ask('Approval')).toContainText('There is no sandbox.')
  await expect(app.button('Sandbox off')).toBeVisible()
  await app.button('Allow').click()
  await expect(app.fold('touch made')).toContainText('No sandbox')
})
