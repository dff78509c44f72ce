import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from '../support/app.ts'
import { dragFiles, dropFiles } from '../support/drop.ts'
import { fixture, png } from '../support/image-files.ts'
import { OneWindow } from '../support/one-window.ts'
import { call, gate } from '../support/scripted-endpoint.ts'

test('files that are dropped, pasted or picked wait in the composer, and go with the prompt', async ({
  launch,
  endpoint,
}) => {
  const held = gate()
  const model = endpoint.script(
    'What is this?',
    { text: 'Looking', gate: held },
    call('read', { path: 'attachment:terms.txt' }),
    { text: 'Read it.' },
  )
  const app = await launch()
  const { page } = app
  function file(name: string, bytes: Buffer | string): string {
    writeFileSync(join(app.folders.root, name), bytes)
    return join(app.folders.root, name)
  }
  const composer = page.locator('.composer')
  const thumbnail = (name: string, within = composer) =>
    within.getByRole('button', { name: `View ${name}` }).locator('img')
  const shot = file('shot.png', png(400, 300))

  await test.step('a folder is where the new session works', async () => {
    mkdirSync(join(app.folders.root, 'shop'))
    const drop = await dragFiles(app.prompt, [join(app.folders.root, 'shop')])
    await expect(page.getByText('Drop images or documents to attach them')).toBeVisible()
    await drop()
    await expect(app.button('Project: shop')).toBeVisible()
  })

  await test.step('a bad file is refused by name, and the others stay through a reload', async () => {
    await dropFiles(
      app.prompt,
      shot,
      file('cut.png', png().subarray(0, 90)),
      file('phone.heic', fixture('sideways.heic')),
    )
    await expect(composer.getByRole('alert')).toContainText('cut.png cannot be decoded')
    await expect(thumbnail('phone.heic')).toHaveJSProperty('naturalWidth', 96)
    await app.expectAccessible()
    await page.reload()
    await expect(thumbnail('shot.png')).toHaveJSProperty('naturalWidth', 400)
    await app.button('Remove shot.png').click()
    await expect(thumbnail('shot.png')).toBeHidden()
  })

  await test.step('a paste joins them, and the transcript shows both', async () => {
    await app.electron.evaluate(({ clipboard, ClipboardItem, nativeImage }, path) => {
      const image = nativeImage.createFromPath(path)
      // The stand-in Electron has the older clipboard.
      if ('writeImage' in clipboard && typeof clipboard.writeImage === 'function')
        return clipboard.writeImage(image)
      const blob = new Blob([new Uint8Array(image.toPNG())], { type: 'image/png' })
      return clipboard.write([new ClipboardItem({ 'image/png': blob })])
    }, shot)
    await app.prompt.press('ControlOrMeta+V')
    await expect(thumbnail('image.png')).toHaveJSProperty('naturalWidth', 400)
    await app.startSession('What is this?')
    await expect(composer.getByRole('list', { name: 'Attachments' })).toBeHidden()
    await thumbnail('phone.heic', app.transcript).click()
    await page.keyboard.press('ArrowRight')
    await expect(page.getByRole('dialog', { name: 'image.png' }).locator('img')).toHaveJSProperty(
      'naturalWidth',
      400,
    )
    await app.expectAccessible()
    await page.keyboard.press('Escape')
  })

  await test.step('a drop on a rail row goes to that session, and is a prompt by itself', async () => {
    await app.rail.getByRole('button', { name: 'New session' }).click()
    await dropFiles(app.row('What is this?'), file('terms.txt', 'Payment is due in 45 days.'))
    await expect(composer).toContainText('terms.txt')
    await app.prompt.press('Enter')
    await expect(page.getByRole('list', { name: 'Queued prompts' })).toContainText('terms.txt')
    await held.reached
    held.release()
    await expect(app.transcript).toContainText('Read it.')
    expect(JSON.stringify(model.requests.at(-1))).toContain('Payment is due in 45 days.')
  })

  await test.step('the picker is a command, and the quick box has attachments of its own', async () => {
    await app.stubOpenDialog(shot)
    await app.send('/attach')
    await expect(thumbnail('shot.png')).toBeVisible()
    const quick = await OneWindow.openedBy(app.electron, () => app.menu('quick'))
    await dropFiles(quick.prompt, file('note.txt', 'Call back.'))
    await expect(quick.button('Remove note.txt')).toBeVisible()
    await expect(composer).not.toContainText('note.txt')
    await Promise.all([
      quick.page.waitForEvent('close'),
      quick.page.keyboard.down('Enter').catch(() => undefined),
    ])
    await expect(app.row('note.txt')).toBeVisible()
  })
})
