import {
  copyFileSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, test } from '../support/app.ts'
import { assets } from '../support/assets.ts'
import { cli } from '../support/cli.ts'
import { startHub } from '../support/hub.ts'
import { call, SCRIPTED_MODEL } from '../support/scripted-endpoint.ts'
import { chatGguf } from '../support/small-gguf.ts'

const KEY = 'sk-made-up'

test('the library finds, downloads, tunes and tries models, and keeps endpoints', async ({
  launch,
  endpoint,
}) => {
  const home = mkdtempSync(join(tmpdir(), 'flotilla home '))
  const small = join(home, 'small')
  writeFileSync(small, chatGguf())
  const files = Object.fromEntries(['Q4_K_M', 'Q8_0'].map((kind) => [`acme/Gull/Gull-${kind}.gguf`, small]))
  const hub = await startHub({ files })
  const env = {
    HF_ENDPOINT: hub.url,
    HF_TOKEN: '',
    FLOTILLA_SEARCH_HOME: home,
    // On Linux, this leaves the app with no keychain.
    DBUS_SESSION_BUS_ADDRESS: `unix:path=${join(home, 'no-bus').replaceAll(' ', '%20')}`,
  }
  try {
    const app = await launch({ config: { model: null }, env })
    const row = (name: string) => app.page.getByRole('dialog').getByRole('listitem', { name, exact: true })
    const turnTo = (name: string) => app.page.getByRole('tab', { name }).click()

    await test.step('with no network and no model, the first screen says what to do', async () => {
      hub.faults.status = 503
      await app.button(/^Download Qwen/).click()
      await expect(app.page.getByRole('list', { name: 'Getting a model with no network' })).toContainText(
        /resolve\/main\/Qwen.*USB stick.*Choose the file/,
      )
      hub.faults.status = undefined
    })

    await test.step('a download that drops at 60% goes on by itself after a restart', async () => {
      await app.button(/^Model: /).click()
      await app.page.getByLabel('Name or address on Hugging Face').fill('acme/Gull')
      await app.page.keyboard.press('Enter')
      await app.page.getByLabel('Quantisation').selectOption('acme/Gull/Gull-Q8_0.gguf')
      hub.faults.dropAt = 0.6
      await app.button('Download').click()
      await expect(row('Gull')).toContainText(/Stopped at 600 kB of 1 MB.*dropped/)
      await app.expectAccessible()
      await app.quit()
      mkdirSync(join(home, '.lmstudio/models'), { recursive: true })
      copyFileSync(assets.denseTiny, join(home, '.lmstudio/models/Tern.gguf'))
      await app.start()
      await expect(app.button(/^Model: Gull/)).toBeVisible()
      expect(hub.requests.at(-1)?.range).toMatch(/^bytes=600\d{3}-$/)
    })

    await test.step("another app's model is tried under settings of its own", async () => {
      await app.button(/^Model: /).click()
      await expect(row('Tern')).toContainText('LM Studio')
      await app.button('Settings of Tern').click()
      const window = row('Tern').getByLabel('Window')
      await window.fill('7')
      await window.press('Enter')
      await expect(row('Tern').getByRole('alert')).toContainText('from 512')
      await window.fill('1k')
      await window.press('Tab')
      await app.page.keyboard.type('1\n')
      await expect(row('Tern')).toContainText('Fits with 1 slot, 1k window')
      await app.button('Try Tern').click()
      await expect(row('Tern')).toContainText(/Did not call the tool · reads .*tokens\/s/, {
        timeout: 60_000,
      })
      await app.button('Use Tern').click()
      await expect(app.page.locator('.rail-model')).toContainText([/Tern.*0\/1 slots/])
      await app.expectAccessible()
    })

    await test.step('the command line works beside the app, and a drive that has gone is explained', async () => {
      const models = (...args: string[]) => cli(app.folders, ['models', ...args], { env })
      mkdirSync(join(home, 'stick'))
      copyFileSync(small, join(home, 'stick/Auk.gguf'))
      const done = await Promise.all([
        models('add', join(home, 'stick/Auk.gguf')),
        models('pull', 'acme/Gull'),
      ])
      expect(done.map(({ exitCode }) => exitCode)).toEqual([0, 0])
      await expect(row('Auk')).toContainText('Added')
      await expect(row('Gull')).toHaveCount(2)
      const run = [
        'run',
        '--model',
        'tern',
        '--kind',
        'chat',
        '--max-output',
        '16',
        '--max-turns',
        '1',
        '--json',
        'Hi',
      ]
      expect((await cli(app.folders, run, { env })).stdout).toContain('"model":"Tern","window":1024')
      renameSync(join(home, 'stick'), join(home, 'pocket'))
      await app.button('Search again').click()
      await expect(row('Auk')).toContainText('connect the drive')
      expect((await models('list')).stdout).toMatch(
        /^Gull-Q4_K_M .*\nGull-Q8_0 .*\nAuk .*drive.*\nTern .*1k window/,
      )
    })

    await test.step('an endpoint is added and tried, and offered to sessions', async () => {
      await turnTo('Endpoints')
      await app.button('Ollama').click()
      await expect(app.page.getByLabel('Endpoint URL')).toHaveValue(/:11434\/v1$/)
      await app.page.getByLabel('Endpoint URL').fill(endpoint.url)
      // Elsewhere a key would go into the developer's own keychain.
      if (process.platform === 'linux') await app.page.getByLabel('Key', { exact: true }).fill(KEY)
      await app.button('Connect').click()
      const server = row(new URL(endpoint.url).host)
      await expect(server).toContainText(process.platform === 'linux' ? 'only until Flotilla quits' : 'Test')
      endpoint.script('harbour.txt', call('read', { path: 'harbour.txt' }))
      await app.button(`Try ${SCRIPTED_MODEL}`).click()
      await expect(server).toContainText('Called a tool')
      await app.expectAccessible()
      for (const name of ['library.json', 'config.yaml'])
        expect(readFileSync(join(app.folders.dataDir, name), 'utf8')).not.toContain(KEY)
      await app.page.keyboard.press('Escape')
      await app.button(/^Session model: /).click()
      await app.page.getByRole('menuitemradio', { name: SCRIPTED_MODEL }).click()
      await expect(app.button(`Session model: ${SCRIPTED_MODEL}`)).toBeVisible()
    })
  } finally {
    await hub.stop()
    rmSync(home, { recursive: true, force: true, maxRetries: 10 })
  }
})
