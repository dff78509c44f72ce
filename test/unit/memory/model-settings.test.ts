import { expect, test } from 'vitest'
import { type Estimates, fitModel } from '../../../main/engine/local/memory-fit.ts'
import type { Session } from '../../../main/fleet/session.ts'
import { taskSettings } from '../../../main/fleet/task-settings.ts'
import { DEFAULT_SETTINGS } from '../../../shared/settings.ts'
import { machine } from './machine.ts'

const GB = 2 ** 30
/** 4 GB of weights, and 1 GB for each 8,192 tokens. */
const LONG: Estimates = {
  layers: 32,
  trained: 131_072,
  weights: async () => ({ ram: 4 * GB, vram: 0 }),
  slots: async ({ window, slots }) => ({ ram: (window * slots * GB) / 8192, vram: 0 }),
}

const ended = (session: Session, count = 1) =>
  expect.poll(() => session.log.events().filter(({ type }) => type === 'task-ended')).toHaveLength(count)
const notices = (session: Session) =>
  session.log.events().flatMap((event) => (event.type === 'engine-notice' ? [event.text] : []))

test("a model's own settings reach its load and its turns, and no other model's", async () => {
  const { library, choice, start, loads, engine, engines, settings } = machine(16, { temperature: 1 })
  const load = { context: 4096, slots: 1, gpu_layers: 3, profile: 'hermes' } as const
  await library.configure(choice('a').model, {
    ...load,
    temperature: 0.2,
    top_k: 5,
    top_p: 0.5,
    thinking: false,
  })
  await ended(start('One'))
  await ended(start('Two', 'b'))
  expect(loads).toMatchObject([load, { context: 'auto', gpu_layers: undefined }])
  expect(engine.requests).toMatchObject([
    { temperature: 0.2, topK: 5, topP: 0.5, thinking: false },
    { temperature: 1, topK: undefined, thinking: true },
  ])
  expect(engines.status(settings.read().settings).state).toBe('ready')
})

test("a task's flags win over the model's settings", () => {
  const host = { modelSettings: () => ({ context: 4096, slots: 2 }) }
  expect(taskSettings(host, DEFAULT_SETTINGS, null, { context: 1024 })).toMatchObject({
    context: 1024,
    slots: 2,
  })
})

test('on 8 GB a window of 128k is fitted before the load, and each session is told once', async () => {
  const { start, engines } = machine(6, {}, { estimates: LONG, totalGb: 8 })
  const told = "To fit in this machine's memory, a runs with a window of 8,192 of its 131,072 tokens."
  const first = start('One')
  await ended(first)
  first.tasks.send('Again')
  await ended(first, 2)
  const second = start('Two')
  await ended(second)
  expect([notices(first), notices(second), engines.inMemory()[0]?.notices]).toEqual([[told], [told], [told]])
})

test('a window that is set is kept, with a warning if it has no room', async () => {
  const session = machine(6, { context: 131_072 }, { estimates: LONG, totalGb: 8 }).start('One')
  await ended(session)
  expect(notices(session)).toEqual([expect.stringContaining('131,072 that is set, a needs more memory')])
})

test.each([
  [3, 99 * GB, 3],
  [999, 99 * GB, 32],
  [3, 0, 0],
])('%d GPU layers that are set, with %d bytes on the GPU, load %d', async (gpu_layers, vram, loaded) => {
  const space = { totalRam: 64 * GB, ram: 64 * GB, vram, unified: false }
  expect((await fitModel({ context: 'auto', slots: 'auto', gpu_layers }, LONG, space)).gpuLayers).toBe(loaded)
})
