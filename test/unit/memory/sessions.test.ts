import { expect, onTestFinished, test } from 'vitest'
import { startChores } from '../../../main/fleet/chores.ts'
import type { Session } from '../../../main/fleet/session.ts'
import { titler } from '../../../main/fleet/titler.ts'
import { eventsOf, settled, until } from '../../support/follow.ts'
import { calling } from '../../support/scripted-engine.ts'
import { machine } from './machine.ts'

const DONE = { text: 'Done.' }
const LONG = 'Please look through the whole of this project and tell me what it is for.'
const modelsOf = (session: Session) => eventsOf(session, 'turn-started').map(({ model }) => model)

test("children and forks inherit a session's model, and a command line's flag wins for its task alone", async () => {
  const { fleet, start, engine, choice } = machine(16)
  engine.script({
    Parent: [calling('delegate', { task: 'Child' }), DONE, DONE],
    Child: [DONE],
    Hi: Array(4).fill(DONE),
  })
  const parent = start('Parent', 'b')
  await settled(fleet, parent)
  expect(parent.children.sessions.flatMap(modelsOf)).toEqual(['b'])
  const fork = fleet.fork(parent.id)
  for (const settings of [undefined, choice('c'), undefined]) fork.tasks.send('Hi', { settings })
  await settled(fleet, fork)
  fork.log.record({ type: 'model-changed', model: null })
  fork.tasks.send('Hi')
  await settled(fleet, fork)
  expect(modelsOf(fork)).toEqual(['b', 'c', 'b', 'a'])
})

test("a title is made by the session's model, and only if that is still loaded", async () => {
  const { fleet, start, history } = machine(6)
  onTestFinished(startChores(fleet, [titler], () => {}))
  const [first, second] = [start(LONG, 'b'), start(LONG, 'c')]
  await until(fleet, () => second.log.state.titleBy === 'model')
  expect([modelsOf(first), modelsOf(second)]).toEqual([['b'], ['c', 'c']])
  expect(history).toEqual(['+b', '-b', '+c'])
})

test('on battery a tree works only while one of its sessions is shown, or a terminal waits for it', async () => {
  const { fleet, start } = machine(6)
  fleet.saveBattery(true)
  const [parent, other, stopped] = [start('Parent'), start('Other'), start('Stopped')]
  const child = parent.children.start({ task: 'Child' })
  const held = [parent, child, other, stopped]
  await until(fleet, () =>
    held.every(({ row }) => row.mark === 'waiting' && row.detail === 'paused on battery'),
  )
  stopped.tasks.stop()
  expect(await settled(fleet, stopped)).toEqual({ outcome: 'cancelled' })
  stopped.tasks.send('From a terminal', { settings: {} })
  expect(await settled(fleet, stopped)).toEqual({ outcome: 'completed' })
  child.show()
  expect(await settled(fleet, parent)).toEqual({ outcome: 'completed' })
  expect(other.row.detail).toBe('paused on battery')
  fleet.saveBattery(false)
  expect(await settled(fleet, other)).toEqual({ outcome: 'completed' })
})
