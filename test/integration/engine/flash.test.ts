import { globSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { readTrials } from '../../../main/engine/local/flash/trials.ts'
import { assets } from '../../support/assets.ts'
import { settled } from '../../support/follow.ts'
import { expectNothingEvaluatedTwice } from '../../support/ledger.ts'
import { localCore } from '../../support/local-core.ts'

test('an idle model measures flash attention, and the next load follows that with nothing read again', async () => {
  // One thread always has a core, so the machine counts as idle whatever else runs.
  const app = localCore({
    settings: { model: assets.hybridTiny, context: 4096, slots: 1, threads: 1, gpu: false, thinking: false },
    scripts: { A: Array(3).fill('Done.') },
  })
  const flashAttention = () => app.core.engines.inMemory()[0]?.loaded?.flashAttention
  const { id } = app.start('A')
  await settled(app.fleet, app.fleet.get(id))
  expect(flashAttention()).toEqual({ used: 'off', auto: true, faster: null })

  await expect.poll(() => flashAttention()?.faster, { timeout: 40_000 }).toMatch(/^(on|off)$/)
  const [file = ''] = globSync(join(app.dataDir, 'states', '*', 'flash-*.json'))
  const [trial] = await readTrials(file)
  expect(trial?.depth).toBeGreaterThan(500)

  async function restartWith(text: string) {
    await app.restart()
    writeFileSync(file, text)
    app.fleet.get(id).tasks.send('More')
    expect(await settled(app.fleet, app.fleet.get(id))).toEqual({ outcome: 'completed' })
    return flashAttention()
  }
  const slowWithout = JSON.stringify([{ ...trial, off: { long: 1e6, short: 1e6, write: 1e6 } }])
  expect(await restartWith(slowWithout)).toEqual({ used: 'on', auto: true, faster: 'on' })
  expect(await restartWith('[{"at')).toEqual({ used: 'off', auto: true, faster: null })
  expectNothingEvaluatedTwice(app.fleet.get(id))
})
