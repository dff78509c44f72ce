import { expect, test } from 'vitest'
import { editPrompt } from '../../../main/fleet/branching.ts'
import { assets } from '../../support/assets.ts'
import { eventsOf, settled } from '../../support/follow.ts'
import { localCore, passes } from '../../support/local-core.ts'

const greedy = { context: 2048, slots: 1, temperature: 0, max_turns: 1, context_lines: false }

test.each([
  ['dense', () => assets.denseTiny],
  ['hybrid', () => assets.hybridTiny],
])(
  'after right and wrong guesses a %s slot holds exactly the ledger, and the cap is kept',
  async (_kind, model) => {
    const app = localCore({
      // Random weights soon loop, and the guard would cut a longer reply.
      settings: { ...greedy, model: model(), max_output: 64 },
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
    expect(Math.max(...passes())).toBeGreaterThan(1)
    expect([first?.output, second?.output]).toEqual([64, 64])
    expect(second?.cached).toBe((first?.input ?? 0) + 63)
  },
)
