import { expect, test } from 'vitest'
import type { TurnRequest } from '../../../main/engine/engine.ts'
import { assets } from '../../support/assets.ts'
import { eventsOf, messagesOf, settled } from '../../support/follow.ts'
import { expectNothingEvaluatedTwice } from '../../support/ledger.ts'
import { localCore } from '../../support/local-core.ts'

const ENDLESS = `⟦${'Hm, '.repeat(200)}⟧`
const ANALYSIS = '<|channel|>analysis<|message|>'

/** The real core, with `limits` laid over every turn that the kernel asks for. */
function withLimits(model: string, replies: string[], limits: Partial<TurnRequest>) {
  const app = localCore({ settings: { model, context: 4096, slots: 1 }, scripts: { 'Do it.': replies } })
  const { engines } = app.core
  const use = engines.use.bind(engines)
  engines.use = (choice, work, options) =>
    use(
      choice,
      (engine) =>
        work({
          prepare: (emit, signal) => engine.prepare(emit, signal),
          turn: (request, emit, signal) => engine.turn({ ...request, ...limits }, emit, signal),
          close: () => engine.close(),
        }),
      options,
    )
  return app
}

test.each([
  { profile: 'hermes', model: () => assets.denseTiny, reply: `<think>\n${ENDLESS}‖Done.` },
  { profile: 'qwen-xml', model: () => assets.hybridTiny, reply: `${ENDLESS}‖Done.` },
  { profile: 'gemma', model: () => assets.gemmaTiny, reply: `<|channel>thought\n${ENDLESS}‖Done.` },
  {
    profile: 'harmony',
    model: () => assets.harmonyTiny,
    reply: `${ANALYSIS}${ENDLESS}‖${ANALYSIS}${ENDLESS}‖Done.`,
  },
])(
  'a $profile thought is closed at its budget, the answer follows, and nothing is evaluated twice',
  async (family) => {
    const app = withLimits(family.model(), [family.reply, family.reply], { maxThought: 20, maxOutput: 120 })
    const session = app.start('Do it.')
    expect(await settled(app.fleet, session)).toEqual({ outcome: 'completed' })
    session.tasks.send('Again.')
    expect(await settled(app.fleet, session)).toEqual({ outcome: 'completed' })

    const reply = { thought: expect.stringMatching(/^Hm,[Hm,\s]{8,70}$/), text: 'Done.', calls: [] }
    expect(messagesOf(session, 'assistant')).toMatchObject([reply, reply])
    expectNothingEvaluatedTwice(session)
  },
)

test('a thought that ends within its budget is left alone, however long the answer is', async () => {
  const answer = 'Yes, '.repeat(30).trim()
  const app = withLimits(assets.hybridTiny, [`⟦Short.⟧</think>⟦${answer}⟧`], { maxThought: 20 })
  const session = app.start('Do it.')
  expect(await settled(app.fleet, session)).toEqual({ outcome: 'completed' })
  expect(messagesOf(session, 'assistant')).toMatchObject([{ thought: 'Short.', text: answer }])
})

test('the closing tokens and the answer count towards the output cap', async () => {
  const script = [`${ENDLESS}‖${ENDLESS}`]
  const app = withLimits(assets.hybridTiny, script, { maxThought: 20, maxOutput: 30 })
  const session = app.start('Do it.')
  await settled(app.fleet, session)
  expect(eventsOf(session, 'turn-ended')[0]?.usage?.output).toBe(30)
  expect(messagesOf(session, 'assistant')[0]?.text).toMatch(/^Hm,/)
})
