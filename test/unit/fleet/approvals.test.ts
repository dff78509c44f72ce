import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { listApprovals, revokeApproval } from '../../../main/fleet/approvals.ts'
import type { Fleet } from '../../../main/fleet/fleet.ts'
import { approvePlan } from '../../../main/fleet/plan.ts'
import type { Session } from '../../../main/fleet/session.ts'
import { SettingsFile } from '../../../main/settings/settings-file.ts'
import type { AskAnswer } from '../../../shared/asks.ts'
import { hasPlan } from '../../../shared/plan.ts'
import { writeConfig } from '../../support/folders.ts'
import { eventsOf, messagesOf, settled, until } from '../../support/follow.ts'
import { calling } from '../../support/scripted-engine.ts'
import { scriptedFleet } from '../../support/scripted-fleet.ts'

const DONE = { text: 'Done.' }
const writing = (path: string) => calling('write', { path, content: 'x' })

async function answer(fleet: Fleet, session: Session, given: AskAnswer): Promise<void> {
  await until(fleet, () => session.log.state.ask !== null)
  session.asks.answer(session.log.state.ask?.id ?? '', given)
  await settled(fleet, session)
}

test("a session's approval outlasts a restart, reaches no other session or fork, and can be revoked", async () => {
  const bench = scriptedFleet(['a', 'b', 'c', 'd', 'e'].flatMap((name) => [writing(name), DONE]))
  const { id } = bench.start('First', 'ask')
  await answer(bench.fleet, bench.fleet.get(id), { kind: 'allow', scope: 'session' })
  await bench.restart()
  const { fleet, store } = bench
  const session = fleet.get(id)
  session.tasks.send('Again')
  await settled(fleet, session)
  expect(eventsOf(session, 'ask-opened')).toHaveLength(1)
  await answer(fleet, bench.start('Other', 'ask'), { kind: 'refuse' })
  const fork = fleet.fork(id)
  fork.tasks.send('Forked')
  await answer(fleet, fork, { kind: 'refuse' })

  const listed = listApprovals(fleet, store)
  expect(listed).toMatchObject([{ scope: 'session', holder: 'First', grant: { kind: 'edits' } }])
  revokeApproval(fleet, store, listed[0]?.id ?? '')
  session.tasks.send('Once more')
  await answer(fleet, session, { kind: 'refuse' })
  expect(['a', 'b', 'c', 'd', 'e'].filter((name) => existsSync(join(bench.project, name)))).toEqual([
    'a',
    'b',
  ])
})

test("a project's approval holds for its other sessions until it is revoked", async () => {
  const { fleet, store, start, project } = scriptedFleet(
    ['a', 'b', 'c'].flatMap((name) => [writing(name), DONE]),
  )
  await answer(fleet, start('First', 'ask'), { kind: 'allow', scope: 'project' })
  await settled(fleet, start('Second', 'ask'))
  const [approval] = listApprovals(fleet, store)
  expect(approval).toMatchObject({ scope: 'project', holder: project })
  revokeApproval(fleet, store, approval?.id ?? '')
  expect(() => revokeApproval(fleet, store, approval?.id ?? '')).toThrow('already been revoked')
  await answer(fleet, start('Third', 'ask'), { kind: 'refuse' })
})

test("what a child is allowed for the session is its root's, so it never has more", async () => {
  const { fleet, engine, start } = scriptedFleet()
  engine.script({
    Root: [calling('delegate', { task: 'Help' }), DONE, writing('b'), DONE],
    Help: [writing('a'), DONE],
  })
  const root = start('Root', 'ask')
  await until(fleet, () => root.childAsks.length > 0)
  const child = root.children.sessions[0] as Session
  await answer(fleet, child, { kind: 'allow', scope: 'session' })
  await settled(fleet, root)
  expect([root, child].map(({ log }) => log.state.approvals.length)).toEqual([1, 0])
})

test('a write to a protected folder can only be allowed once', async () => {
  const { fleet, start } = scriptedFleet([writing('.git/config'), DONE])
  await expect(answer(fleet, start('Go', 'auto'), { kind: 'allow', scope: 'project' })).rejects.toThrow(
    'only be allowed once',
  )
})

test('rules that break during a task deny every tool, and name the line', async () => {
  const gate = Promise.withResolvers<void>()
  const calls = [
    { name: 'search', arguments: {} },
    { name: 'session-status', arguments: {} },
  ]
  const { fleet, engine, start, dataDir } = scriptedFleet([{ calls, hold: gate.promise }, DONE])
  const session = start('Go')
  await expect.poll(() => engine.requests.length).toBe(1)
  writeConfig(dataDir, { mode: 'auto', rules: [{ command: '(', verdict: 'deny' }] })
  session.host.settings = () => new SettingsFile(dataDir).read()
  gate.resolve()
  await settled(fleet, session)
  const denial = {
    status: 'denied',
    text: expect.stringMatching(/rules cannot be read.*config\.yaml, line 2: command is not a valid regex/),
  }
  expect(messagesOf(session, 'tool')).toMatchObject([denial, denial])
})

test('approving a finished plan changes the mode, goes on, and tells the model once that plan mode has ended', async () => {
  const { fleet, engine, start, project } = scriptedFleet([{ text: 'Write a.' }, writing('a'), DONE, DONE])
  const session = start('Plan it', 'plan')
  expect(() => approvePlan(session, 'auto')).toThrow('no finished plan')
  await settled(fleet, session)
  expect(hasPlan(session.log.state)).toBe(true)
  approvePlan(session, 'auto')
  await settled(fleet, session)
  expect(engine.requests[1]?.messages.slice(-2).map(({ text }) => text)).toEqual([
    expect.stringContaining('Plan mode has ended'),
    'The plan is approved. Carry it out.',
  ])
  expect([session.row.mode, existsSync(join(project, 'a'))]).toEqual(['auto', true])
  session.tasks.send('Thanks')
  await settled(fleet, session)
  expect(messagesOf(session, 'user').filter(({ text }) => text.includes('has ended'))).toHaveLength(1)
  session.setMode('plan')
  expect(hasPlan(session.log.state)).toBe(false)
})
