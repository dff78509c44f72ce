import { closeSync, openSync, readFileSync, readSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { CATALOGUE } from '../../main/models/catalogue.ts'
import { expect, test } from '../support/app.ts'
import { assets } from '../support/assets.ts'
import { startHub } from '../support/hub.ts'
import { serveOnLoopback } from '../support/loopback.ts'
import { SCRIPTED_MODEL } from '../support/scripted-endpoint.ts'

const NO_MODEL = { model: null }

test('the recommended model downloads with progress, through a pause and a failure', async ({ launch }) => {
  const files = Object.fromEntries(
    CATALOGUE.map(({ repository, file }) => [`${repository}/${file}`, assets.denseTiny]),
  )
  const hub = await startHub({ files, stallAt: 0.5, throttle: statSync(assets.denseTiny).size / 2 })
  try {
    const app = await launch({ config: NO_MODEL, env: { HF_ENDPOINT: hub.url, HF_TOKEN: '' } })
    const { page } = app
    await expect(page.getByRole('heading', { name: 'Welcome to Flotilla' })).toBeVisible()
    await app.expectAccessible()

    await app.button(/^Download Qwen/).click()
    const progress = page.getByRole('progressbar', { name: 'Download progress' })
    await expect(progress).toHaveAttribute('aria-valuenow', /^[1-9]/)
    await expect(app.rail).toContainText(/Downloading · [1-9]\d*%/)
    await app.button(/^Pause Qwen/).click()
    await expect(page.getByText(/^Paused at [1-9]/)).toBeVisible()
    await expect(app.rail).not.toContainText('Downloading')
    await expect(page.getByRole('alert')).toHaveCount(0)

    hub.faults.status = 403
    await app.button(/^Resume Qwen/).click()
    await expect(page.getByRole('alert')).toHaveText([/refuses access/])

    Object.assign(hub.faults, { status: undefined, throttle: undefined })
    await app.button(/^Retry Qwen/).click()
    await expect(page.getByRole('heading', { name: 'New session' })).toBeVisible()
    await expect(app.button(/^Model: Qwen/)).toBeVisible()
    expect(hub.requests.at(-1)?.range).toMatch(/^bytes=[1-9]/)
  } finally {
    await hub.stop()
  }
})

test('a missing, cut-off or non-GGUF file gives one clear message, and a good one is used', async ({
  launch,
}) => {
  const app = await launch({ config: NO_MODEL })
  const { page, folders } = app
  writeFileSync(join(folders.root, 'cut.gguf'), startOf(assets.denseTiny))
  writeFileSync(join(folders.root, 'notes.gguf'), 'These are notes, and no model.')
  await page.getByRole('tab', { name: 'GGUF file' }).click()

  const messages = {
    'gone.gguf': /does not exist/,
    'cut.gguf': /is cut off/,
    'notes.gguf': /is not a GGUF file/,
  }
  for (const [name, message] of Object.entries(messages)) {
    await page.getByLabel('Model file').fill(join(folders.root, name))
    await app.button('Use this file').click()
    await expect(page.getByRole('alert')).toHaveText([message])
    await expect(page.getByRole('alert')).toContainText(name)
  }
  await app.expectAccessible()

  await app.stubOpenDialog(assets.denseTiny)
  await app.button('Browse…').click()
  await expect(page.getByRole('heading', { name: 'New session' })).toBeVisible()
  expect(readFileSync(join(folders.dataDir, 'config.yaml'), 'utf8')).toContain(assets.denseTiny)
})

test('a dead endpoint gives one clear message, and a live one runs the first task', async ({
  launch,
  endpoint,
}) => {
  const app = await launch({ config: NO_MODEL })
  const { page } = app
  const dead = await serveOnLoopback(() => {})
  await dead.stop()
  await page.getByRole('tab', { name: 'Endpoint' }).click()
  await page.getByLabel('Endpoint URL').fill(`${dead.url}/v1`)
  await app.button('Connect').click()
  await expect(page.getByRole('alert')).toHaveText([/Nothing is listening at/])

  await page.getByLabel('Endpoint URL').fill(endpoint.url)
  await app.button('Connect').click()
  await expect(page.getByLabel('Endpoint model')).toHaveValue(SCRIPTED_MODEL)
  await app.button(`Use ${SCRIPTED_MODEL}`).click()
  await expect(app.prompt).toBeFocused()
  await app.expectAccessible()

  endpoint.script('Say hello', { error: { status: 500, message: 'Out of memory' } }, { text: 'Hello.' })
  await app.startSession('Say hello')
  await expect(page.getByRole('article', { name: 'Task failed' })).toContainText('(500): Out of memory')
  await app.button('Resume').click()
  await expect(app.transcript).toContainText('Hello.')

  await endpoint.stop()
  await app.send('Again')
  await expect(app.transcript.getByText('Nothing is listening at')).toHaveCount(1)
})

function startOf(path: string): Buffer {
  const start = Buffer.alloc(100_000)
  const file = openSync(path, 'r')
  readSync(file, start)
  closeSync(file)
  return start
}
