import { expect, onTestFinished, test } from 'vitest'
import { startChores } from '../../../main/fleet/chores.ts'
import { tidyAccount } from '../../../main/fleet/recap-account.ts'
import { recapper } from '../../../main/fleet/recapper.ts'
import { titler } from '../../../main/fleet/titler.ts'
import { factsOf, type Work } from '../../../main/fleet/unseen-work.ts'
import type { Outcome } from '../../../shared/events.ts'
import { settled, until } from '../../support/follow.ts'
import { calling, NEVER, type ScriptedReply } from '../../support/scripted-engine.ts'
import { scriptedFleet } from '../../support/scripted-fleet.ts'

const DONE = { text: 'Done.' }
const writing = (path: string) => calling('write', { path, content: 'x' })
const PASSED: Outcome = { outcome: 'completed', check: { met: true, runs: 1 } }
const FAILING: Outcome = { outcome: 'completed', check: { met: false, runs: 4 } }
const work = (outcome: Outcome, more: Partial<Work> = {}): Work => ({
  outcome,
  messages: [],
  earlier: [],
  changed: ['a.ts'],
  unrecorded: false,
  commands: 0,
  ...more,
})

function begin(scripts: Record<string, ScriptedReply[]>, accounts: ScriptedReply[] = []) {
  const bench = scriptedFleet()
  const { engine } = bench
  engine.script(scripts)
  const inTask = engine.reply
  engine.reply = (request) => (request.aside ? accounts.shift() : inTask(request))
  onTestFinished(startChores(bench.fleet, [titler, recapper], () => {}))
  return { ...bench, asides: () => engine.requests.filter(({ aside }) => aside) }
}

test("the facts come at once, and the model's account when no task wants the model", async () => {
  const gate = Promise.withResolvers<void>()
  const { fleet, start, asides } = begin(
    {
      Write: [writing('a.txt'), calling('delegate', { task: 'Child' }), DONE, DONE],
      Child: [calling('shell', { command: 'echo x > b.txt' }), DONE],
      Slow: [{ ...DONE, hold: gate.promise }, DONE],
    },
    [{ hold: NEVER }, { text: 'You asked for a file. The agent wrote a.txt. It was easy.' }],
  )
  const [session, slow] = [start('Write'), start('Slow')]
  slow.show()
  await until(fleet, () => session.log.state.recap)
  const facts =
    'The task completed, with no check of the result. The agent changed a.txt and b.txt, and ran 1 command.'
  expect(session.log.state.recap).toEqual({ facts, account: null })
  expect(asides()).toEqual([])
  const { headId, task, contextTokens } = session.log.state

  gate.resolve()
  await expect.poll(asides).toHaveLength(1)
  slow.tasks.send('Slow')
  await until(fleet, () => session.log.state.recap?.account)
  expect(session.log.state.recap).toEqual({ facts, account: 'You asked for a file. The agent wrote a.txt.' })
  expect(asides().map(({ key }) => key)).toEqual([`${session.id}:recap`, `${session.id}:recap`])
  expect(session.log.state).toMatchObject({ headId, task, contextTokens, diamond: true })
  expect([slow, ...session.children.sessions].map(({ log }) => log.state.recap)).toEqual([null, null])

  session.tasks.send('More')
  expect(session.log.state.recap).toBeNull()
})

test('a failure has a recap even when the model cannot be reached, and it covers all that was not seen', async () => {
  const { fleet, start } = begin({ One: [writing('a.txt'), { error: new Error('Down') }], Two: [DONE] })
  const session = start('One')
  await until(fleet, () => session.log.state.recap)
  expect(session.log.state.recap?.facts).toBe('The task failed before it was done. The agent changed a.txt.')
  session.tasks.send('Two')
  await until(fleet, () => session.log.state.recap)
  expect(session.log.state.recap?.facts).toMatch(
    /^The last of 2 tasks completed.*1 before it failed.*a\.txt\.$/,
  )
  session.markSeen()
  session.tasks.send('Three')
  await until(fleet, () => session.log.state.recap)
  expect(session.log.state.recap?.facts).toBe(
    'The task failed before it was done. The agent changed no files.',
  )
})

test('the account of a resumed task is asked for with the request that began it', async () => {
  const { fleet, start, asides } = begin(
    { 'Write a file': [{ error: new Error('Down') }, writing('a.txt'), DONE] },
    [{ text: 'You asked for a file.' }],
  )
  const session = start('Write a file')
  await settled(fleet, session)
  session.tasks.resume()
  await until(fleet, () => session.log.state.recap?.account)
  expect(asides().at(-1)?.messages[0]?.text).toMatch(/^Request: Write a file Continue\.\n/)
})

test('with the setting off there is no recap and no call', async () => {
  const { fleet, start, settings, asides } = begin({ One: [writing('a.txt'), DONE], Two: [DONE] })
  settings.recaps = false
  const session = start('One')
  await settled(fleet, session)
  await settled(fleet, start('Two'))
  expect([session.log.state.recap, asides()]).toEqual([null, []])
})

test.for<[Work, string]>([
  [
    work(PASSED, { changed: ['a', 'b', 'c', 'd', 'e'], commands: 2 }),
    'The task completed, and its check passed. The agent changed a, b, c and 2 more files, and ran 2 commands.',
  ],
  [work(FAILING), 'The task ended, and its check is failing. The agent changed a.ts.'],
  [
    work({ outcome: 'completed', check: { met: false, runs: 0 }, stoppedBy: 'deadline', reason: '' }),
    'The task gave an answer before its deadline stopped it, and its check did not run. The agent changed a.ts.',
  ],
  [
    work({ outcome: 'stopped', stoppedBy: 'max_turns', reason: '' }),
    'The task was stopped by its turn cap before it was done. The agent changed a.ts.',
  ],
  [
    work({ outcome: 'failed', error: { kind: 'interrupted', message: '' } }),
    'The task was interrupted before it was done. The agent changed a.ts.',
  ],
])('the facts state the outcome, the check and the files (%#)', ([given, facts]) => {
  expect(factsOf(given)).toBe(facts)
})

test.for<[string, Work, string]>([
  ['The agent fixed a.ts, and the tests pass.', work(PASSED), 'The agent fixed a.ts, and the tests pass.'],
  ['The tests pass.', work({ outcome: 'completed' }), ''],
  ['The agent successfully changed a.ts.', work(FAILING), ''],
  ['The agent changed b.ts.', work(PASSED), ''],
  ['The agent changed a.ts.', work(PASSED, { changed: [] }), ''],
  ['You asked to make the tests pass.', work(FAILING), 'You asked to make the tests pass.'],
  ['You asked for tests, and they pass.', work(FAILING), ''],
  ['The agent then', work(PASSED), ''],
])('a sentence is kept only if the log bears it out: %s', ([sentence, given, kept]) => {
  const reply = { text: `You asked for a fix. ${sentence}`, whole: true }
  expect(tidyAccount(reply, given, '- edit a.ts')).toBe(`You asked for a fix. ${kept}`.trim())
})
