import { copyFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { CHECK_MS } from '../../main/engine/memory/upkeep.ts'
import { expect, test } from '../support/app.ts'
import type { App } from '../support/app-driver.ts'
import { assets } from '../support/assets.ts'
import { cli } from '../support/cli.ts'
import { call, gate, SCRIPTED_MODEL } from '../support/scripted-endpoint.ts'

const LOADING = { timeout: 120_000 }
const FAILING_GPU = new URL('../support/failing-gpu.ts', import.meta.url).href
const GPU_NOTICE = 'The GPU failed, so Alpha runs on the CPU. The cause: the device is out of memory.'

async function chooseFile(app: App, path: string): Promise<void> {
  await app.stubOpenDialog(path)
  await app.button(/^Session model: /).press('Enter')
  await app.page.getByRole('menuitem', { name: 'Choose a file…' }).press('Enter')
}

async function newChat(app: App): Promise<void> {
  await app.menu('new-session')
  await app.button(/^Kind: /).click()
  await app.page.getByRole('menuitemradio', { name: /^Chat/ }).click()
}

function setFreeMemory(app: App, bytes: number): Promise<void> {
  return app.electron.evaluate((_electron, free) => {
    process.availableMemory = () => free
  }, bytes)
}

test('sessions use models of their own, which share the memory and outlive a GPU that fails', async ({
  launch,
}) => {
  const app = await launch({
    config: { context: 512, slots: 2, max_output: 64, max_turns: 1, temperature: 0 },
  })
  const [alpha, beta, broken] = ['Alpha', 'Beta', 'Broken'].map((name) =>
    join(app.folders.root, `${name}.gguf`),
  ) as [string, string, string]
  for (const path of [alpha, beta]) copyFileSync(assets.smol135m, path)
  writeFileSync(broken, 'not a model')
  const worker = join(app.folders.root, 'worker.mjs')
  const built = new URL('../../out/main/worker.js', import.meta.url).href
  writeFileSync(worker, `import '${FAILING_GPU}'\nimport '${built}'\n`)
  await app.electron.evaluate((_electron, script) => {
    const processes = process.getBuiltinModule('node:child_process')
    const { fork } = processes
    // Only the first load meets the GPU.
    const scripts = [script]
    processes.fork = (usual, ...rest) => Reflect.apply(fork, processes, [scripts.pop() ?? usual, ...rest])
    process.getBuiltinModule('node:module').syncBuiltinESMExports()
  }, worker)
  // Half a minute of pressure passes in two seconds.
  await app.electron.evaluate((_electron, checkMs) => {
    const every = setInterval
    Object.assign(globalThis, {
      setInterval: (run: () => void, ms: number) => every(run, ms === checkMs ? 333 : ms),
    })
  }, CHECK_MS)
  const others = app.page.getByRole('list', { name: 'Other models in memory' }).getByRole('listitem')

  await test.step('a bad file is refused, and the prompt is kept', async () => {
    await newChat(app)
    await app.prompt.fill('Capital of France? One word.')
    await chooseFile(app, broken)
    await expect(app.page.getByRole('alert')).toContainText('is not a GGUF file')
    await expect(app.button(`Session model: ${SCRIPTED_MODEL}`)).toBeVisible()
  })

  await test.step('the GPU fails, and the window says so', async () => {
    await chooseFile(app, alpha)
    await expect(app.button('Session model: Alpha')).toBeVisible()
    await app.button('Start session').click()
    await expect(app.button('Copy answer')).toBeVisible(LOADING)
    await expect(app.transcript.getByRole('note')).toHaveText(GPU_NOTICE)
    await expect(others).toHaveText([/^Alpha.*GPU failed.*slots$/])
    await expect(app.figure('Device')).toContainText('CPU')
    await expect(app.figure('Memory')).toContainText('MB')
    await app.expectAccessible()
  })

  await test.step('a second model loads beside the first', async () => {
    await newChat(app)
    await chooseFile(app, beta)
    await expect(app.button('Session model: Beta')).toBeVisible()
    await app.send('Capital of Italy? One word.')
    await expect(app.button('Copy answer')).toBeVisible(LOADING)
    await expect(others).toHaveText([/^Alpha/, /^Beta/])
  })

  await test.step('under pressure the idle model leaves, and then the other sheds a slot', async () => {
    await setFreeMemory(app, 1000)
    await expect(others).toHaveCount(0, LOADING)
    await setFreeMemory(app, 8e9)
    await app.send('And of Spain? One word.')
    await expect(app.transcript.getByRole('note')).toHaveText(
      'Memory ran short, so Beta runs with 1 of its 2 slots.',
      LOADING,
    )
    await expect(app.figure('Slots')).toHaveText('0 of 1 busy', LOADING)
  })

  await test.step('the choice outlasts a restart, and a file that has gone leads back to the menu', async () => {
    await app.quit()
    const { stderr } = await cli(
      app.folders,
      ['run', '--kind', 'chat', '--model', alpha, 'Capital of Peru?'],
      {
        env: { NODE_OPTIONS: `--import ${FAILING_GPU}` },
      },
    )
    expect(stderr).toContain(GPU_NOTICE)
    rmSync(beta)
    await app.start()
    await expect(app.button('Session model: Beta')).toBeVisible()
    await app.send('And of Japan?')
    await app.button('Choose model').click()
    const choices = app.page.getByRole('menuitemradio')
    await expect(choices).toHaveText([/^scripted-model/, /^Beta/, /^Alpha/])
    await app.expectAccessible()
    await choices.first().press('Enter')
    await app.button('Retry').click()
    await expect(app.transcript).toContainText('A short answer.')
    await expect(app.figure('Model')).toHaveText(SCRIPTED_MODEL)
  })
})

test('on battery, a task that is not shown waits until it is shown or the plug is back', async ({
  launch,
  endpoint,
}) => {
  const app = await launch()
  const setBattery = (on: boolean): Promise<void> =>
    app.electron.evaluate(({ powerMonitor }, onBattery) => {
      powerMonitor.isOnBatteryPower = () => onBattery
      powerMonitor.emit(onBattery ? 'on-battery' : 'on-ac')
    }, on)
  await setBattery(true)
  await app.menu('settings')
  await app.page.getByRole('tab', { name: 'Desktop' }).click()
  await app.page.getByRole('switch', { name: 'Pause unseen work on battery' }).press('Space')
  await expect(app.page.getByRole('switch', { name: 'Pause unseen work on battery' })).toBeChecked()
  await app.page.keyboard.press('Escape')
  for (const title of ['Shown later', 'Plugged in']) {
    const reply = gate()
    endpoint.script(title, { ...call('search', {}), text: 'Looking.', gate: reply }, { text: 'Finished.' })
    await app.startSession(title)
    await expect(app.transcript).toContainText('Looking.')
    await app.menu('new-session')
    await expect(app.transcript).toBeHidden()
    reply.release()
    await expect(app.row(title)).toContainText('paused on battery')
  }
  await app.row('Shown later').click()
  await expect(app.transcript).toContainText('Finished.')
  await app.expectMark('Plugged in', 'waiting')
  await setBattery(false)
  await app.expectMark('Plugged in', 'unseen')
})
