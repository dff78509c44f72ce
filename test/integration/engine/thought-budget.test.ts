import { expect, test } from 'vitest'
import type { SettingsPatch } from '../../../shared/settings.ts'
import { assets } from '../../support/assets.ts'
import { eventsOf, messagesOf, settled } from '../../support/follow.ts'
import { expectNothingEvaluatedTwice } from '../../support/ledger.ts'
import { localCore } from '../../support/local-core.ts'

const ENDLESS = `⟦${'Hm, '.repeat(200)}⟧`
const ANALYSIS = '<|channel|>analysis<|message|>'

function withLimits(model: string, replies: string[], limits: SettingsPatch) {
  return localCore({
    settings: { model, context: 4096, slots: 1, max_turns: 1, ...limits },
    scripts: { 'Do it.': replies },
  })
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
    const app = withLimits(family.model(), [family.reply, family.reply], {
      thinking_budget: 20,
      max_output: 120,
    })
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
  const app = withLimits(assets.hybridTiny, [`⟦Short.⟧</think>⟦${answer}⟧`], { thinking_budget: 20 })
  const session = app.start('Do it.')
  expect(await settled(app.fleet, session)).toEqual({ outcome: 'completed' })
  expect(messagesOf(session, 'assistant')).toMatchObject([{ thought: 'Short.', text: answer }])
})

test('the closing tokens and the answer count towards the output cap', async () => {
  const script = [`${ENDLESS}‖${ENDLESS}`]
  const app = withLimits(assets.hybridTiny, script, { thinking_budget: 20, max_output: 30 })
  const session = app.start('Do it.')
  await settled(app.fleet, session)
  expect(eventsOf(session, 'turn-ended')[0]?.usage?.output).toBe(30)
  expect(messagesOf(session, 'assistant')[0]?.text).toMatch(/^Hm,/)
})
