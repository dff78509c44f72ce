import { existsSync, mkdirSync, readdirSync, renameSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { loadMemories, saveMemory } from '../../../main/extensions/memory.ts'
import { editPrompt } from '../../../main/fleet/branching.ts'
import { moveProject } from '../../../main/fleet/move-project.ts'
import { stageTask } from '../../../main/handover/stage-task.ts'
import { keyOf } from '../../../main/workspace/history/project-history.ts'
import { isRunning } from '../../../shared/session-state.ts'
import { messagesOf, settled, until } from '../../support/follow.ts'
import { fileIn, gitIn, makeRepository, writeFiles } from '../../support/repository.ts'
import { calling, NEVER } from '../../support/scripted-engine.ts'
import { scriptedFleet } from '../../support/scripted-fleet.ts'
import { DONE, worktreeBench } from '../worktrees/bench.ts'

const write = (path: string) => ({ name: 'write', arguments: { path, content: 'new\n' } })
const lost = { outcome: 'failed', error: { kind: 'folder' } }

function moveAway({ root, project }: { root: string; project: string }): string {
  const place = join(root, 'новое место')
  renameSync(project, place)
  return place
}

test('a folder that goes in mid-task fails the task, is not made again, and holds the queue until it is found', async () => {
  const hold = Promise.withResolvers<void>()
  const bench = scriptedFleet([{ calls: [write('a/one.txt'), write('two.txt')], hold: hold.promise }])
  const session = bench.start('Write')
  session.tasks.send('Then this')
  await until(bench.fleet, () => session.log.state.openCall)
  const place = moveAway(bench)
  hold.resolve()
  await until(bench.fleet, () => !isRunning(session.log.state))
  expect(session.log.state.task?.outcome).toMatchObject(lost)
  expect(messagesOf(session, 'tool').map(({ status }) => status)).toEqual(['cancelled', 'cancelled'])
  expect(existsSync(bench.project)).toBe(false)

  await bench.restart()
  bench.fleet.startQueued()
  const again = bench.fleet.get(session.id)
  expect(again.log.state.queue.map(({ text }) => text)).toEqual(['Then this'])
  await moveProject(bench.fleet, again, place)
  bench.engine.script({ Write: [{ calls: [write('a/one.txt')] }, DONE], 'Then this': [DONE] })
  await editPrompt(again, null, null)
  expect(await settled(bench.fleet, again)).toEqual({ outcome: 'completed' })
  expect(bench.engine.heard('Then this')).toHaveLength(1)
  expect([fileIn(place, 'a/one.txt'), existsSync(bench.project)]).toEqual(['new\n', false])
})

test('a write that is allowed after its folder was deleted does not make it again', async () => {
  const bench = scriptedFleet([{ calls: [write('a.txt')] }, DONE])
  const session = bench.start('Write', 'ask')
  await until(bench.fleet, () => session.log.state.ask)
  rmSync(bench.project, { recursive: true })
  session.asks.answer(session.log.state.ask?.id ?? '', { kind: 'allow' })
  expect(await settled(bench.fleet, session)).toMatchObject(lost)
  expect(existsSync(bench.project)).toBe(false)
})

test('a moved project takes along its sessions, their changes, its settings and its memory, but not its approvals', async () => {
  const bench = scriptedFleet([], { 'a.txt': 'old\n' })
  const { fleet, store, project, dataDir } = bench
  const edit = calling('edit', { path: 'a.txt', old: 'old', new: 'new' })
  bench.engine.script({
    Edit: [calling('read', { path: 'a.txt' }), edit, DONE],
    Delegate: [calling('delegate', { task: 'Child' }), DONE, DONE],
    Child: [DONE],
    More: [{ calls: [write('b.txt')] }, DONE],
  })
  const [editor, parent] = [bench.start('Edit'), bench.start('Delegate')]
  await Promise.all([settled(fleet, editor), settled(fleet, parent)])
  const approvals = [{ id: 'a', at: 0, grant: { kind: 'edits' } } as const]
  store.projects.update(project, { worktree_set_up: 'make', approvals })
  await saveMemory(fleet.places(project), { scope: 'project', text: 'Use tabs.' })

  const place = moveAway(bench)
  expect(await moveProject(fleet, parent, place)).toBe(2)
  await fleet.host.histories.close()
  expect(fleet.rows().map((row) => row.project)).toEqual([place, place, place])
  expect(store.projects.read(place)).toMatchObject({ worktree_set_up: 'make', approvals: [] })
  expect(await loadMemories(fleet.places(place))).toMatchObject([{ text: 'Use tabs.' }])
  expect(await editor.changes.patch('a.txt')).toContain('-old\n+new')
  expect(readdirSync(join(dataDir, 'history'))).toEqual([keyOf(place)])
  editor.tasks.send('More')
  await settled(fleet, editor)
  expect([fileIn(place, 'b.txt'), existsSync(project)]).toEqual(['new\n', false])
})

test('while the old folder is there only the one session moves, and a working one is refused', async () => {
  const bench = scriptedFleet()
  bench.engine.script({ One: [DONE], Two: [DONE], Busy: [{ hold: NEVER }] })
  const [one, two, busy] = [bench.start('One'), bench.start('Two'), bench.start('Busy')]
  await Promise.all([settled(bench.fleet, one), settled(bench.fleet, two)])
  const other = join(bench.root, 'other')
  await expect(moveProject(bench.fleet, one, other)).rejects.toThrow('other does not exist')
  mkdirSync(other)
  await expect(moveProject(bench.fleet, busy, other)).rejects.toThrow('still working')
  await moveProject(bench.fleet, one, other)
  expect([one, two, busy].map(({ folder }) => folder)).toEqual([other, bench.project, bench.project])
})

test('the command line is told to name the new place with --cwd, which moves the project', async () => {
  const bench = scriptedFleet([DONE])
  const session = bench.start('One')
  await settled(bench.fleet, session)
  const place = moveAway(bench)
  const task = { text: 'Two', session: session.id, settings: {} }
  await expect(stageTask(bench.fleet, task)).rejects.toThrow('name its new place with --cwd')
  await stageTask(bench.fleet, { ...task, project: place })
  expect(session.folder).toBe(place)
})

test('a worktree keeps its work when its repository is renamed, and is never joined to another', async () => {
  const bench = worktreeBench({ 'a.txt': 'a\n' })
  const { session, id, folder, branch } = await bench.ready()
  writeFiles(folder, { 'work.txt': 'work\n' })
  const place = moveAway(bench)
  const stranger = join(bench.root, 'stranger')
  writeFiles(stranger, { 'b.txt': 'b\n' })
  makeRepository(stranger)
  await expect(moveProject(bench.fleet, session, stranger)).rejects.toThrow('was not made from')

  await moveProject(bench.fleet, session, place)
  expect(gitIn(folder, 'branch', '--show-current')).toBe(branch)
  session.tasks.send('More')
  expect(await settled(bench.fleet, session)).toEqual({ outcome: 'completed' })
  expect(await bench.apply(id)).toEqual({ type: 'applied', files: ['work.txt'] })
  expect([fileIn(place, 'work.txt'), existsSync(bench.project)]).toEqual(['work\n', false])
})

test('a worktree that is deleted in mid-task fails the task, and Resume makes a whole new one', async () => {
  const bench = worktreeBench({ 'a.txt': 'a\n' })
  const { session, folder } = await bench.ready()
  bench.engine.reply = () => {
    rmSync(folder, { recursive: true })
    bench.engine.reply = () => DONE
    return { calls: [write('b.txt')] }
  }
  session.tasks.send('More')
  expect(await settled(bench.fleet, session)).toMatchObject(lost)
  expect(existsSync(folder)).toBe(false)
  session.tasks.resume()
  expect(await settled(bench.fleet, session)).toEqual({ outcome: 'completed' })
  expect(fileIn(folder, 'a.txt')).toBe('a\n')
})
