import { spawnSync } from 'node:child_process'
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs'
import { delimiter, dirname, join } from 'node:path'
import { getLlama } from 'node-llama-cpp'
import { expect, test } from '../support/app.ts'
import { assets } from '../support/assets.ts'
import { dropFiles } from '../support/drop.ts'
import { ledgerOf } from '../support/ledger.ts'
import { errorScreenshot, redCircle } from '../support/pictures.ts'
import { alive } from '../support/processes.ts'
import { writeWideProjector } from '../support/wide-projector.ts'

const MODEL_TIME = { timeout: 4 * 60_000 }

function serversOf(parent: number): number[] {
  return spawnSync('ps', ['-A', '-ww', '-o', 'pid=,ppid=,args='], { encoding: 'utf8' })
    .stdout.split('\n')
    .map((row) => row.trim().split(/\s+/))
    .filter((row) => Number(row[1]) === parent && row.includes('--mmproj'))
    .map(([pid]) => Number(pid))
}

/** All that the model has been fed, from the token ids that the app stored. */
async function promptOf(dataDir: string): Promise<string> {
  const llama = await getLlama({ gpu: false, build: 'never' })
  const vocabulary = await llama.loadModel({ modelPath: assets.smol135m, vocabOnly: true })
  const text = vocabulary.detokenize(ledgerOf(dataDir).flat(), true)
  await llama.dispose()
  return text
}

test("a text-only model gets a dropped screenshot's words though the vision server dies, and a picture's description", async ({
  launch,
}) => {
  test.setTimeout(10 * 60_000)
  const app = await launch({
    config: { model: assets.smol135m, slots: 1, context: 4096, max_output: 16, max_turns: 1, titles: false },
    env: { PATH: dirname(assets.llamaServer) + delimiter + process.env.PATH },
  })
  const { root, dataDir } = app.folders
  const owner = await app.electron.evaluate(() => process.pid)
  const settings = app.page.getByRole('dialog', { name: 'Settings' })
  async function dropImage(name: string, bytes: Buffer): Promise<void> {
    writeFileSync(join(root, name), bytes)
    await dropFiles(app.prompt, join(root, name))
    await expect(app.button(`Remove ${name}`)).toBeVisible()
  }

  await test.step('Settings offers a vision model, and says which one is used once there is one', async () => {
    await app.menu('settings')
    await settings.getByRole('tab', { name: 'Images' }).click()
    await expect(settings).toContainText('The library has no vision model.')
    await expect(settings.getByRole('button', { name: /^Download SmolVLM/ })).toBeEnabled()
    await app.expectAccessible()
    const folder = join(root, 'vision')
    mkdirSync(folder)
    symlinkSync(assets.vision, join(folder, 'smolvlm.gguf'))
    writeWideProjector(assets.visionProjector, join(folder, 'mmproj-smolvlm.gguf'))
    writeFileSync(join(dataDir, 'library.json'), JSON.stringify({ added: [folder] }))
    await expect(settings).toContainText(/smolvlm describes images/i)
    await settings.getByLabel('Vision model').selectOption('Off')
    await expect(settings).toContainText('The vision model is turned off.')
    await settings.getByLabel('Vision model').selectOption('Auto')
    await expect(settings).toContainText(/smolvlm describes images/i)
    await app.page.keyboard.press('Escape')
  })

  await test.step('the server dies over a screenshot', async () => {
    await dropImage('shot.png', errorScreenshot())
    await app.startSession('Why does it fail?')
    await expect.poll(() => serversOf(owner), { ...MODEL_TIME, intervals: [50] }).toHaveLength(1)
    for (const pid of serversOf(owner)) process.kill(pid, 'SIGKILL')
    await expect(app.transcript.getByRole('note')).toContainText(
      /shot\.png was not described.*server stopped/,
    )
    await app.fold('What the model was given shot.png OCR').click()
    await expect(app.transcript).toContainText('Connection refused on port 5432')
    await expect(app.button('Stop')).toBeHidden(MODEL_TIME)
  })

  await test.step('a new server describes a picture with no text', async () => {
    await dropImage('a.png', redCircle(256))
    await app.send('What is this?')
    await expect(app.transcript.getByRole('status')).toContainText('Looking at the image', MODEL_TIME)
    await expect(app.fold(/given a\.png OCR · smolvlm/i)).toBeVisible(MODEL_TIME)
    await expect(app.button('Stop')).toBeHidden(MODEL_TIME)
    await app.expectAccessible()
  })

  const servers = serversOf(owner)
  expect(servers).toHaveLength(1)
  await app.kill()
  await expect.poll(() => alive(servers)).toEqual([])
  const prompt = await promptOf(dataDir)
  expect(prompt).toContain('TypeError: Cannot read properties of undefined walrus')
  expect(prompt).toContain('src/billing/invoice.ts:142:17')
  expect(prompt).toMatch(/What it shows: .*red.*circle.*\nOCR found no text/is)
})
