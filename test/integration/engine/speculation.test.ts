import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { editPrompt } from '../../../main/fleet/branching.ts'
import { assets } from '../../support/assets.ts'
import { eventsOf, messagesOf, settled } from '../../support/follow.ts'
import { localCore } from '../../support/local-core.ts'

const passes = () =>
  readFileSync(`${process.env.REPLAY_SCRIPTS}.passes`, 'utf8').trim().split('\n').map(Number)
const greedy = { context: 2048, slots: 1, temperature: 0, max_turns: 1, context_lines: false }

test('inside a call under the grammar, a real model copies several tokens a pass, and the call is whole', async () => {
  const content = 'apples: red and green\npears: soft and sweet\nplums: dark and small'
  const app = localCore({ settings: { ...greedy, model: assets.smol17b }, worker: 'counting-worker.ts' })
  const session = app.start(`Create fruit.yaml with exactly this content:\n${content}`)
  await settled(app.fleet, session)
  expect(messagesOf(session, 'assistant')[0]?.calls).toMatchObject([{ name: 'write' }])
  expect(readFileSync(`${app.project}/fruit.yaml`, 'utf8').trim()).toBe(content)
  expect(passes()).not.toContain(Number.NaN)
  expect(Math.max(...passes())).toBeGreaterThanOrEqual(4)
})

test.each([
  ['dense', () => assets.denseTiny],
  ['hybrid', () => assets.hybridTiny],
])(
  'after right and wrong guesses a %s slot holds exactly the ledger, and the cap is kept',
  async (kind, model) => {
    const app = localCore({
      settings: { ...greedy, model: model(), max_output: 200 },
      worker: 'counting-worker.ts',
    })
    const session = app.start('Talk.')
    await settled(app.fleet, session)
    await editPrompt(session, null, null)
    await settled(app.fleet, session)
    session.tasks.send('More.')
    await settled(app.fleet, session)
    const [, first, second] = eventsOf(session, 'turn-ended').map(({ usage }) => usage)
    expect(passes()).not.toContain(Number.NaN)
    // The random dense model does not always get a guess right. The real one above does.
    if (kind === 'hybrid') expect(Math.max(...passes())).toBeGreaterThan(1)
    expect([first?.output, second?.output]).toEqual([200, 200])
    expect(second?.cached).toBe((first?.input ?? 0) + 199)
  },
)
