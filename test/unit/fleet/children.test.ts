import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import type { Session } from '../../../main/fleet/session.ts'
import { followTask } from '../../../main/fleet/task-result.ts'
import { TOOL_NAMES } from '../../../shared/kinds.ts'
import type { JsonObject } from '../../../shared/messages.ts'
import { attentionRows } from '../../../shared/rail.ts'
import { eventsOf, messagesOf, settled, until } from '../../support/follow.ts'
import { calling, NEVER } from '../../support/scripted-engine.ts'
import { scriptedFleet } from '../../support/scripted-fleet.ts'

const WAIT = { text: 'Waiting.' }
const DONE = { text: 'Done.' }
const delegating = (task: string, more = {}) => calling('delegate', { task, ...more })
const childOf = (session: Session, index = 0) => session.children.sessions[index] as Session
const reports = (session: Session) => messagesOf(session, 'user').filter(({ source }) => source === 'report')

test("delegate returns at once, and the parent's task waits for the report", async () => {
  const { fleet, engine, start } = scriptedFleet()
  const gate = Promise.withResolvers<void>()
  engine.script({
    Root: [delegating('Count'), WAIT, { text: 'There are 7.' }],
    Count: [{ text: 'Seven.', hold: gate.promise }],
  })
  const root = start('Root')
  await until(fleet, () => root.row.detail === 'waiting for 1 child' && childOf(root).log.state.openCall)
  const child = childOf(root)
  expect(child.row).toMatchObject({ parent: root.id, title: 'Count', mark: 'running' })
  expect(messagesOf(root, 'tool')).toMatchObject([{ status: 'ok', child: child.id }])
  expect(engine.heard('Count')[0]?.messages).toHaveLength(1)
  gate.resolve()
  expect(await settled(fleet, root)).toEqual({ outcome: 'completed' })
  expect(reports(root)).toMatchObject([
    { child: child.id, text: 'The child working on "Count" reports:\nSeven.' },
  ])
  const result = root.log
    .events()
    .map(followTask(eventsOf(root, 'task-started')[0]?.promptId ?? ''))
    .at(-1)
  expect(result).toMatchObject({
    text: 'There are 7.',
    usage: [
      { source: 'task', turns: 3, input: 300 },
      { source: 'child', turns: 1, input: 100 },
    ],
  })
})

test("each of a descendant's turns sends its ancestors a usage event, also when all of it was cached", async () => {
  const { fleet, engine, start } = scriptedFleet()
  engine.script({
    Root: [delegating('Child'), WAIT, DONE],
    Child: [delegating('Leaf'), WAIT, DONE],
    Leaf: [calling('search', {}), DONE],
  })
  const turn = engine.turn.bind(engine)
  engine.turn = async (request, ...rest) => {
    const result = await turn(request, ...rest)
    return request.messages[0]?.text === 'Leaf'
      ? { ...result, usage: { input: 50, cached: 50, output: 0 } }
      : result
  }
  const root = start('Root')
  await settled(fleet, root)
  const leaf = childOf(childOf(root))
  const tokens = (input: number) => ({ input, cached: input, cacheWrite: 0, output: 0, reasoning: 0 })
  expect(eventsOf(root, 'child-usage').filter(({ child }) => child === leaf.id)).toMatchObject([
    { source: 'child', model: 'scripted', turn: tokens(50), total: tokens(50) },
    { turn: tokens(50), total: tokens(100) },
  ])
  const childTurns = childOf(root).log.state.task?.turns ?? 0
  expect(root.log.state.usage[1]).toMatchObject({
    source: 'child',
    turns: childTurns + 2,
    input: childTurns * 100 + 100,
  })
})

test("a grandchild's approval shows on the root, and Stop settles every ask and ends the tree", async () => {
  const { fleet, engine, project, start } = scriptedFleet()
  const touch = calling('shell', { command: 'touch ran' })
  engine.script({ Root: [delegating('Child'), WAIT], Child: [delegating('Leaf'), touch], Leaf: [touch] })
  const root = start('Root', 'ask')
  await until(fleet, () => root.childAsks.length === 2)
  expect(root.row).toMatchObject({ mark: 'needs-you', detail: 'a child wants to run touch ran' })
  expect(attentionRows(fleet.rows()).map(({ id }) => id)).toEqual([root.id])
  childOf(root).tasks.send('Queued')
  root.tasks.stop()
  await until(fleet, () => !fleet.working)
  expect(
    root.tree.map(({ log }) => [
      log.state.task?.outcome?.outcome,
      log.state.ask,
      log.state.owed,
      log.state.reports,
    ]),
  ).toEqual(Array(3).fill(['cancelled', null, [], []]))
  expect(fleet.rows().map(({ mark }) => mark)).toEqual(['idle', 'idle', 'idle'])
  expect(existsSync(join(project, 'ran'))).toBe(false)
})

test('four children run at a time, and the fifth waits where it can be seen', async () => {
  const { fleet, engine, start } = scriptedFleet()
  const names = ['a', 'b', 'c', 'd', 'e']
  const gates = names.map(() => Promise.withResolvers<void>())
  engine.script({
    Root: [{ calls: names.map((task) => ({ name: 'delegate', arguments: { task } })) }, WAIT, DONE],
    ...Object.fromEntries(names.map((name, index) => [name, [{ text: name, hold: gates[index]?.promise }]])),
  })
  const root = start('Root')
  await until(fleet, () => root.row.detail === 'waiting for 5 children')
  expect(root.children.sessions.map(({ row }) => row.mark)).toEqual([
    'running',
    'running',
    'running',
    'running',
    'waiting',
  ])
  expect(engine.heard('e')).toEqual([])
  gates[2]?.resolve()
  await expect.poll(() => engine.heard('e')).toHaveLength(1)
  for (const gate of gates) gate.resolve()
  expect(await settled(fleet, root)).toEqual({ outcome: 'completed' })
  expect(reports(root)).toHaveLength(5)
})

test('the third generation, and a scratch session, are not offered delegate and cannot call it', async () => {
  const { fleet, engine, project, start } = scriptedFleet()
  const chain = (next: string) => [delegating(next), WAIT, DONE]
  engine.script({
    0: chain('1'),
    1: chain('2'),
    2: chain('3'),
    3: [delegating('4'), DONE],
    Scratch: [delegating('x'), DONE],
  })
  const root = start('0')
  const { session: scratch } = fleet.start({ project, mode: 'auto', scratch: true, text: 'Scratch' })
  await until(fleet, () => !fleet.working)
  expect(root.tree).toHaveLength(4)
  for (const [prompt, session] of [
    ['3', root.tree[3] as Session],
    ['Scratch', scratch],
  ] as const) {
    expect(engine.heard(prompt)[0]?.frame.tools.map(({ name }) => name)).not.toContain('delegate')
    expect(messagesOf(session, 'tool')).toMatchObject([{ status: 'denied' }])
  }
})

test('a child inherits the tools as they are now, less the hidden ones, and loses what its parent loses', async () => {
  const { fleet, engine, settings, start } = scriptedFleet()
  settings.children_hide = ['ask-user', 'never-heard-of-it']
  const [first, second] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()]
  engine.script({
    Root: [{ ...delegating('Child'), hold: first.promise }, WAIT, DONE],
    Child: [
      {
        calls: [
          { name: 'search', arguments: {} },
          { name: 'shell', arguments: { command: 'true' } },
        ],
        hold: second.promise,
      },
      DONE,
    ],
  })
  const root = start('Root')
  root.setTool('shell', false)
  first.resolve()
  await expect.poll(() => engine.heard('Child')).toHaveLength(1)
  expect(engine.heard('Child')[0]?.frame.tools.map(({ name }) => name)).toEqual([
    'read',
    'write',
    'edit',
    'search',
    'query',
    'job',
    'delegate',
    'session-status',
    'memory',
    'look',
  ])
  root.setTool('shell', true)
  root.setTool('search', false)
  second.resolve()
  await settled(fleet, root)
  expect(messagesOf(childOf(root), 'tool').map(({ status }) => status)).toEqual(['denied', 'denied'])
  expect(new Set(engine.heard('Root').map(({ frame }) => frame.tools.length))).toEqual(
    new Set([TOOL_NAMES.length]),
  )
})

test('a child never has more permission than its parent', async () => {
  const { fleet, engine, start } = scriptedFleet()
  const gate = Promise.withResolvers<void>()
  engine.script({
    Root: [delegating('Child'), WAIT, DONE],
    Child: [{ ...calling('write', { path: 'a', content: '' }), hold: gate.promise }, DONE],
  })
  const root = start('Root', 'auto')
  await until(fleet, () => root.row.detail === 'waiting for 1 child')
  expect(() => childOf(root).setMode('unrestricted')).toThrow('more permission than its parent')
  root.setMode('plan')
  expect(childOf(root).row.mode).toBe('plan')
  gate.resolve()
  await settled(fleet, root)
  expect(messagesOf(childOf(root), 'tool')).toMatchObject([{ status: 'denied' }])
})

test("a forked child has its parent's conversation and frame, and its kind refuses at call time", async () => {
  const { fleet, engine, start } = scriptedFleet()
  engine.script({
    Root: [delegating('Look', { fork: true, kind: 'explore' }), WAIT, DONE],
    Look: [calling('write', { path: 'a', content: '' }), DONE],
  })
  const root = start('Root')
  await settled(fleet, root)
  const [request] = engine.heard('Look')
  expect(request?.messages).toMatchObject([
    { text: 'Root' },
    { role: 'assistant' },
    { role: 'tool', summary: 'forked here' },
    { source: 'note' },
    { text: 'Look' },
  ])
  expect(request?.frame).toEqual({ ...engine.heard('Root')[0]?.frame, id: expect.any(String) })
  expect(messagesOf(childOf(root), 'tool').at(-1)?.status).toBe('denied')
})

test('a kind replaces or hides tools and adds instructions, and a chat has no project', async () => {
  const { fleet, engine, settings, project } = scriptedFleet()
  settings.kinds = {
    reviewer: { tools: ['read', 'search', 'shell'], hide: ['shell'], instructions: 'Be strict.' },
  }
  engine.reply = () => DONE
  const sessions = ['reviewer', 'chat'].map(
    (kind) => fleet.start({ project, mode: 'auto', kind, text: kind }).session,
  )
  await until(fleet, () => !fleet.working)
  expect(engine.heard('reviewer')[0]?.frame).toMatchObject({
    system: expect.stringMatching(/\nBe strict\.$/),
    tools: [{ name: 'read' }, { name: 'search' }],
  })
  expect(engine.heard('chat')[0]?.frame.tools).toEqual([])
  expect(sessions.map(({ row }) => row.project)).toEqual([project, null])
  expect(() => fleet.start({ project, mode: 'auto', kind: 'constructor', text: 'x' })).toThrow(
    'The kinds are work, explore, chat, reviewer.',
  )
})

test('a child that fails, is stopped or runs out of time reports that, and a deadline is inherited', async () => {
  const { fleet, engine, start } = scriptedFleet()
  const tasks: JsonObject[] = [
    { task: 'Fails' },
    { task: 'Hangs' },
    { task: 'Late', deadline_secs: 0.3 },
    { task: 'x', kind: 'nope' },
  ]
  engine.script({
    Root: [{ calls: tasks.map((args) => ({ name: 'delegate', arguments: args })) }, WAIT, DONE],
    Fails: [{ error: new Error('It broke.') }],
    Hangs: [{ hold: NEVER }],
    Late: [delegating('Leaf', { deadline_secs: 999 }), { hold: NEVER }],
    Leaf: [{ hold: NEVER }],
  })
  const root = start('Root')
  await until(fleet, () => root.row.detail === 'waiting for 1 child')
  childOf(root, 1).tasks.stop()
  await until(fleet, () => !fleet.working)
  expect(messagesOf(root, 'tool').at(-1)).toMatchObject({
    status: 'error',
    text: expect.stringContaining('no kind "nope"'),
  })
  expect(reports(root).map(({ text }) => text)).toEqual([
    'The child working on "Fails" failed. It broke.',
    'The child working on "Late" did not finish. The task reached its deadline.',
    'The child working on "Hangs" was stopped by the user before it finished.',
  ])
  for (const { log } of childOf(root, 2).tree)
    expect(log.state.task?.outcome).toMatchObject({ stoppedBy: 'deadline' })
})

test("a steering prompt wakes a parent that waits, and goes before its children's reports", async () => {
  const { fleet, engine, start } = scriptedFleet()
  const [child, parent] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()]
  engine.script({
    Root: [delegating('Child'), WAIT, { ...WAIT, hold: parent.promise }, DONE],
    Child: [{ ...DONE, hold: child.promise }],
  })
  const root = start('Root')
  await until(fleet, () => root.row.detail === 'waiting for 1 child')
  root.tasks.send('Hurry', { steer: true })
  await expect.poll(() => engine.heard('Hurry')).toHaveLength(1)
  child.resolve()
  await until(fleet, () => root.log.state.reports.length === 1)
  root.tasks.send('And be brief', { steer: true })
  parent.resolve()
  await settled(fleet, root)
  expect(messagesOf(root, 'user').map(({ source }) => source)).toEqual([
    'prompt',
    'prompt',
    'prompt',
    'report',
  ])
  expect(eventsOf(root, 'task-started')).toHaveLength(1)
})

test('after a crash nothing is owed, and Resume brings the news of the child', async () => {
  const bench = scriptedFleet()
  bench.engine.script({ Root: [delegating('Child'), WAIT, DONE], Child: [{ hold: NEVER }] })
  const before = bench.start('Root')
  await until(bench.fleet, () => before.row.detail === 'waiting for 1 child')
  await bench.crash()
  const root = bench.fleet.get(before.id)
  root.tasks.resume()
  expect(await settled(bench.fleet, root)).toEqual({ outcome: 'completed' })
  expect(reports(root)).toMatchObject([
    { text: expect.stringContaining('failed. Flotilla ended unexpectedly') },
  ])
})
