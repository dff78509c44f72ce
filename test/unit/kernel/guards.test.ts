import fc from 'fast-check'
import { expect, test } from 'vitest'
import type { Session } from '../../../main/fleet/session.ts'
import { lastResult } from '../../../main/fleet/task-result.ts'
import { OVERTHOUGHT_NOTE, REPEATED_TEXT_NOTE } from '../../../main/kernel/notes.ts'
import { repeatsItself } from '../../../main/kernel/repetition.ts'
import { messagesOf, settled } from '../../support/follow.ts'
import { present } from '../../support/present.ts'
import { calling } from '../../support/scripted-engine.ts'
import { scriptedFleet } from '../../support/scripted-fleet.ts'

const DONE = { text: 'Done.' }
const shell = (command: string) => calling('shell', { command })
const summaries = (session: Session) => messagesOf(session, 'tool').map(({ summary }) => summary)
const numbered = (count: number) => Array.from({ length: count }, (_, index) => `step ${index}`).join(', ')

test('a model that alternates two listings gets a hint, and is then stopped with the reason on the rail', async () => {
  const { fleet, engine, start } = scriptedFleet([], { 'sub/a.txt': 'a' })
  engine.reply = () => shell(engine.requests.length % 2 ? 'ls -l sub' : 'ls -la sub')
  const session = start('Go')
  expect(await settled(fleet, session)).toMatchObject({ outcome: 'stopped', stoppedBy: 'loop' })
  expect(summaries(session)).toEqual([...Array(4).fill('exit 0'), ...Array(4).fill('repeated')])
  expect(engine.requests[5]?.messages.at(-1)?.text).toContain('same result twice')
  expect(session.row).toMatchObject({
    mark: 'failed',
    detail: 'The model kept repeating shell calls that gave nothing new.',
  })
})

test.for([
  ['a file tool', calling('write', { path: 'b.txt', content: 'b' })],
  ['a command', shell('sleep 0.02; echo b >> sub/a.txt')],
  ['a removal', shell('sleep 0.02; rm sub/a.txt')],
] as const)('a call may be made again once %s has changed a file', async ([, change]) => {
  const again = shell('echo same')
  const { fleet, start } = scriptedFleet([again, again, again, change, again, DONE], {
    'sub/a.txt': 'a',
    'sub/c.txt': 'c',
  })
  const session = start('Go')
  await settled(fleet, session)
  expect(summaries(session)).toEqual(['exit 0', 'exit 0', 'repeated', expect.anything(), 'exit 0'])
})

test('job is exempt, the order of arguments is no difference, and the next task counts anew', async () => {
  const job = calling('job', { action: 'list' })
  const reads = [
    { path: 'a', limit: 1 },
    { limit: 1, path: 'a' },
    { path: 'a', limit: 1 },
  ].map((args) => calling('read', args))
  const { fleet, start } = scriptedFleet([job, job, job, ...reads, DONE, present(reads[0]), DONE], { a: 'a' })
  const session = start('Go')
  session.tasks.send('Again')
  await settled(fleet, session)
  expect(messagesOf(session, 'tool').map(({ status }) => status)).toEqual([
    'ok',
    'ok',
    'ok',
    'ok',
    'ok',
    'denied',
    'ok',
  ])
})

test('any passage that is written over and over is caught, and counting is not', () => {
  fc.assert(
    fc.property(fc.string(), fc.string({ minLength: 1, maxLength: 900, size: 'max' }), (before, unit) => {
      expect(repeatsItself(before + unit.repeat(Math.max(5, Math.ceil(700 / unit.length))))).toBe(true)
    }),
    { seed: 19 },
  )
  expect(
    [numbered(2000), `${numbered(80)}\n${'-'.repeat(120)}`, numbered(60).repeat(2)].map(repeatsItself),
  ).toEqual([false, false, false])
})

test('text that repeats itself is cut and retried once, and the second time the task is stopped', async () => {
  const stuck = { text: 'I will do it now. '.repeat(500), ...calling('write', { path: 'a', content: '' }) }
  const { fleet, engine, start } = scriptedFleet([stuck, DONE, { thought: stuck.text }, stuck])
  const session = start('Go')
  expect(await settled(fleet, session)).toEqual({ outcome: 'completed' })
  expect(engine.requests[1]?.messages.slice(1)).toMatchObject([{ calls: [] }, { text: REPEATED_TEXT_NOTE }])
  expect(engine.requests[1]?.messages[1]?.text.length).toBeLessThan(800)
  expect(lastResult(session.log.events())?.text).toBe('Done.')
  session.tasks.send('Again')
  expect(await settled(fleet, session)).toEqual({
    outcome: 'stopped',
    stoppedBy: 'loop',
    reason: 'The model kept repeating the same text.',
  })
})

test("an endpoint's thought is cut at its budget, and the answer follows with thinking off", async () => {
  const { fleet, engine, settings, start } = scriptedFleet([{ thought: numbered(900), text: 'Late.' }, DONE])
  engine.prepare = async () => ({ model: 'served', window: 8192, windowSource: 'server', endpoint: true })
  settings.thinking_budget = 100
  const session = start('Go')
  expect(await settled(fleet, session)).toEqual({ outcome: 'completed' })
  expect(engine.requests.map(({ thinking, maxThought }) => [thinking, maxThought])).toEqual([
    [true, 100],
    [false, 100],
  ])
  expect(engine.requests[1]?.messages.at(-1)?.text).toBe(OVERTHOUGHT_NOTE)
  expect(messagesOf(session, 'assistant')[0]?.thought.length).toBeLessThan(400)
})
