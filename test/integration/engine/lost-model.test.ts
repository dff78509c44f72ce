import { copyFileSync, existsSync, mkdirSync, renameSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { afterEach, expect, test, vi } from 'vitest'
import { editPrompt } from '../../../main/fleet/branching.ts'
import { moveModel } from '../../../main/fleet/move-model.ts'
import { assets } from '../../support/assets.ts'
import { writeConfig } from '../../support/folders.ts'
import { eventsOf, settled, until } from '../../support/follow.ts'
import { localCore } from '../../support/local-core.ts'

afterEach(() => void vi.unstubAllEnvs())

const LOAD = { threads: 1, context: 2048, slots: 1, thinking: false, speculation: false }
const CHAT = { project: null, mode: 'auto', kind: 'chat', text: 'Hello' } as const

function appWithModelIn(folder: (app: { root: string; dataDir: string }) => string) {
  const app = localCore({ settings: {}, scripts: { Hello: ['Hi.', 'Hi.', 'Hi.'] } })
  const drive = folder(app)
  const model = join(drive, 'tiny.gguf')
  mkdirSync(drive, { recursive: true })
  copyFileSync(assets.denseTiny, model)
  writeConfig(app.dataDir, { ...LOAD, model })
  return { app, drive, model }
}

test('a drive that is unplugged under a loaded model is named as the cause, and the GPU is not blamed', async () => {
  vi.stubEnv('FAILING_GPU', 'read')
  vi.stubEnv('NODE_OPTIONS', `--import ${new URL('../../support/failing-gpu.ts', import.meta.url)}`)
  const { app, drive, model } = appWithModelIn(({ root }) => join(root, 'drive'))
  const { session } = app.fleet.start(CHAT)
  await until(app.fleet, () => session.log.state.openCall)
  renameSync(drive, `${drive} unplugged`)
  expect(await settled(app.fleet, session)).toMatchObject({
    error: { kind: 'model', message: expect.stringContaining('If it is on a drive, connect the drive.') },
  })
  vi.unstubAllEnvs()
  renameSync(`${drive} unplugged`, drive)
  await editPrompt(session, null, null)
  expect(await settled(app.fleet, session)).toEqual({ outcome: 'completed' })
  expect(eventsOf(session, 'engine-notice')).toEqual([])

  rmSync(model)
  session.tasks.send('Again')
  expect(await settled(app.fleet, session), 'a model in memory needs no file').toEqual({
    outcome: 'completed',
  })
})

test('a file that is located serves all who had it, and one that is deleted from the library is unloaded', async () => {
  const { app, model } = appWithModelIn(({ root }) => join(root, 'drive'))
  const { library, engines, settings } = app.core
  await library.add(model)
  await library.configure(model, { temperature: 0 })
  const place = join(app.dataDir, 'models', 'tiny.gguf')
  mkdirSync(join(app.dataDir, 'models'))
  renameSync(model, place)
  const choice = { model, endpoint: null }
  const sessions = [{}, { model: choice }, { settings: choice }].map(
    (own) => app.fleet.start({ ...CHAT, ...own }).session,
  )
  for (const session of sessions)
    expect(await settled(app.fleet, session)).toMatchObject({ error: { kind: 'model' } })

  await moveModel(app.core, model, place)
  expect(settings.read().settings.model).toBe(place)
  expect(library.models).toMatchObject([{ path: place, settings: { temperature: 0 } }])
  for (const session of sessions) {
    await editPrompt(session, null, null)
    expect(await settled(app.fleet, session)).toEqual({ outcome: 'completed' })
  }

  const remove = () => library.remove(place, (paths) => engines.release(paths))
  await engines.use(settings.read().settings, () => expect(remove()).rejects.toThrow('is in use'))
  expect([engines.inMemory().length, existsSync(place)]).toEqual([1, true])
  await remove()
  expect([engines.inMemory().length, existsSync(place)]).toEqual([0, false])
})
