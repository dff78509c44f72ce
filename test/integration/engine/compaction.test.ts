import { expect, test } from 'vitest'
import { assets } from '../../support/assets.ts'
import { eventsOf, settled } from '../../support/follow.ts'
import { localCore } from '../../support/local-core.ts'
import { present } from '../../support/present.ts'

const SUMMARY = 'The user told me of many harbours, and I said that I had noted them.'
const harbours = (from: number, count: number) =>
  Array.from({ length: count }, (_, index) => `Harbour ${from + index} has ships.`).join(' ')

test('a hybrid model summarises in its warm slot, every count is exact, and the new frame reuses the opening', async () => {
  const [first, second] = [harbours(100, 90), harbours(200, 90)]
  const app = localCore({
    settings: {
      model: assets.hybridTiny,
      context: 3328,
      max_output: 768,
      slots: 1,
      thinking: false,
      context_lines: false,
    },
    scripts: { [first]: ['Noted.', SUMMARY], [second]: ['Noted too.'] },
  })
  const session = app.start(first)
  session.tasks.send(second)
  expect(await settled(app.fleet, session)).toEqual({ outcome: 'completed' })
  expect(eventsOf(session, 'compacted')).toMatchObject([
    { by: 'model', summary: expect.stringContaining(SUMMARY) },
  ])
  const usages = eventsOf(session, 'turn-ended').map(({ usage }) => usage)
  const [before, summary, after] = [present(usages[0]), present(usages[1]), present(usages[2])]
  expect(summary.cached).toBe(before.input + before.output)
  expect(after.cached).toBe(present(eventsOf(session, 'context-measured')[0]).parts.opening)
  expect(eventsOf(session, 'turn-started').map(({ input }) => input)).toEqual([
    before.input,
    summary.input,
    after.input,
  ])
})
