import { cpSync, existsSync, rmSync, truncateSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test, vi } from 'vitest'
import type { Fleet } from '../../../main/fleet/fleet.ts'
import { previewUndo } from '../../../main/fleet/undo.ts'
import { NO_LIMITS } from '../../../shared/limits.ts'
import { HISTORY_LIMITS } from '../../../shared/review.ts'
import { settled } from '../../support/follow.ts'
import { calling } from '../../support/scripted-engine.ts'
import { edit, historyBench, LAST, listed, shell, undo, verdicts, waitFor, write } from './bench.ts'

const read = (path: string) => calling('read', { path })

test('a session that only reads stores nothing', async () => {
  const { run, dataDir } = historyBench({ 'a.txt': 'a\n' })
  const session = await run(null, 'look', read('a.txt'), calling('search', {}))
  expect(existsSync(join(dataDir, 'history'))).toBe(false)
  expect(session.row.changes).toBeUndefined()
})

test("tools, commands and the done check all count on the row, and the user's edits do not", async () => {
  const { run, put } = historyBench({ 'a.txt': '1\n2\n3\n', 'b.txt': 'b\n', 'mine.txt': 'x\n' })
  const session = await run(null, 'one', read('a.txt'), edit('a.txt', '1', 'one'), shell('rm b.txt'))
  put('mine.txt', 'y\n')
  put('a.txt', 'one\n2\nthree\n')
  session.limits.set({
    ...NO_LIMITS,
    done_check: { command: 'echo ok > report', limit: 0, timeout_secs: 10 },
  })
  await run(session, 'two', shell('echo 4 >> a.txt'))
  expect(await listed(session)).toEqual([
    'a.txt changed +2 -1',
    'b.txt deleted +0 -1',
    'report created +1 -0',
  ])
  expect(await session.changes.patch('a.txt')).toBe('@@ -1,3 +1,4 @@\n-1\n+one\n 2\n three\n+4\n')
  expect(session.row.changes).toEqual({ files: 3, added: 3, removed: 2 })
})

test('a preview marks the files that a command changed without naming them', async () => {
  const session = await historyBench().run(null, 'go', shell('touch a b$((1+1))'), write('c', ''))
  const { files } = await previewUndo(session, LAST)
  expect(files.map(({ path, inferred }) => [path, inferred])).toEqual([
    ['a', false],
    ['b2', true],
    ['c', false],
  ])
})

test('a command is not charged with ignored files, and a file tool is', async () => {
  const { run, read } = historyBench({ '.gitignore': 'out/\n*.log\n', 'src/.gitignore': '!keep.log\n' })
  const command = 'mkdir out node_modules; touch out/a node_modules/b c.log src/keep.log'
  const session = await run(null, 'go', shell(command), write('out/mine', 'x\n'), shell('true'))
  expect(await listed(session)).toEqual(['out/mine created +1 -0', 'src/keep.log created +0 -0'])
  await undo(session, LAST)
  expect([read('out/mine'), read('out/a')]).toEqual([null, ''])
})

test('a change to .gitignore neither creates nor deletes what it names', async () => {
  const { run } = historyBench({ '.gitignore': 'old\n', 'old/a': 'a', 'new/b': 'b' })
  expect(await listed(await run(null, 'go', shell('echo new > .gitignore')))).toEqual([
    '.gitignore changed +1 -1',
  ])
})

test('what others do during a command is theirs, and what cannot be told apart is marked', async () => {
  const { begin, run, put, read, fleet } = historyBench()
  const slow = begin(null, 'slow', shell(`touch early; ${waitFor('go')}; touch late`))
  await expect.poll(() => read('early')).toBe('')
  const quick = await run(null, 'quick', write('tool', 'x\n'), shell('touch named; touch un$((1+1))'))
  put('../go', '')
  await settled(fleet, slow)
  expect(await listed(slow)).toEqual(['early created +0 -0', 'late created +0 -0', 'un2 created +0 -0 ?'])
  expect(await listed(quick)).toEqual(['named created +0 -0', 'tool created +1 -0', 'un2 created +0 -0 ?'])
  expect(await verdicts(slow)).toEqual({ early: 'clean', late: 'clean', un2: 'unsure' })
})

test("what Flotilla itself writes during a command is not the command's", async () => {
  const { begin, put, read, fleet, project } = historyBench()
  const session = begin(null, 'slow', shell(`touch early; ${waitFor('go')}`))
  await expect.poll(() => read('early')).toBe('')
  await session.host.histories.of(session).apart(project, async () => put('applied', ''))
  put('../go', '')
  await settled(fleet, session)
  expect(await listed(session)).toEqual(['early created +0 -0'])
})

test("a job's changes stay with the task that started it", async () => {
  const { run, put } = historyBench()
  const session = await run(null, 'one', shell(`${waitFor('go')}; touch built`, true))
  await run(session, 'two', write('b', 'b\n'))
  put('mine', '')
  put('../go', '')
  await expect.poll(() => session.row.changes?.files).toBe(3)
  expect(await listed(session)).toEqual(['b created +1 -0', 'built created +0 -0', 'mine created +0 -0 ?'])
  expect(await verdicts(session)).toEqual({ b: 'clean' })
})

test("a child's changes count for its parent, and go with its parent's rewind", async () => {
  const { run, scripts, read } = historyBench()
  scripts.sub = [write('child.txt', 'c\n'), { text: 'Done' }]
  const parent = await run(null, 'go', calling('delegate', { task: 'sub' }), { text: 'Waiting' })
  expect(parent.row.changes).toEqual({ files: 1, added: 1, removed: 0 })
  const counts = () => parent.tree.map(({ row }) => row.changes?.files ?? 0)
  const { undoId } = await undo(parent, LAST)
  expect([read('child.txt'), counts()]).toEqual([null, [0, 0]])
  await undo(parent, { kind: 'undo', undoId })
  expect([read('child.txt'), counts()]).toEqual(['c\n', [1, 1]])
})

test('a file that is too large is listed, and is not put back from nothing', async () => {
  const { run, put, at } = historyBench()
  put('huge', '')
  truncateSync(at('huge'), HISTORY_LIMITS.fileBytes + 1)
  const session = await run(null, 'go', shell('rm huge'))
  expect((await session.changes.list()).files).toMatchObject([{ remark: 'No copy was kept, 20.0 MB' }])
  await expect(undo(session, LAST)).rejects.toThrow('huge cannot be put back: no copy of it was kept.')
})

test('a folder with too many files says so, and file tools are still recorded', async () => {
  const { run } = historyBench({ a: '', b: '', c: '' })
  const limit = vi.spyOn(HISTORY_LIMITS, 'entries', 'get').mockReturnValue(2)
  const session = await run(null, 'go', shell('rm a'), write('d', 'd\n'))
  limit.mockRestore()
  expect(await previewUndo(session, LAST)).toMatchObject({
    files: [{ path: 'd' }],
    gaps: [expect.stringContaining('What commands changed is not recorded')],
  })
})

test('what a command changed before a crash is found at the next start', async () => {
  const bench = historyBench({ 'a.txt': 'old\n' })
  const { id } = bench.begin(null, 'go', shell(`echo new > a.txt; ${waitFor('never')}`))
  await expect.poll(() => bench.read('a.txt')).toBe('new\n')
  // The dying fleet tidies up, which a killed one would not.
  const [history, asKilled] = [join(bench.dataDir, 'history'), join(bench.root, 'history')]
  cpSync(history, asKilled, { recursive: true })
  bench.db.close()
  await bench.fleet.close()
  cpSync(asKilled, history, { recursive: true })
  await bench.crash()
  const session = bench.fleet.get(id)
  await expect.poll(() => session.row.changes).toEqual({ files: 1, added: 1, removed: 1 })
  await undo(session, LAST, { force: ['a.txt'] })
  expect(bench.read('a.txt')).toBe('old\n')
})

test('a write that a crash cut off can be undone, even if a second crash comes as it is recorded', async () => {
  const bench = historyBench({ 'a.txt': 'old\n' })
  const [history, asKilled] = [join(bench.dataDir, 'history'), join(bench.root, 'history')]
  async function killAsChangeIsLogged(fleet: Fleet, work: () => Promise<unknown>): Promise<void> {
    fleet.subscribe((push) => {
      if (push.type !== 'event' || push.event.type !== 'files-changed') return
      rmSync(asKilled, { recursive: true, force: true })
      cpSync(history, asKilled, { recursive: true })
    })
    await work()
    await fleet.close()
    cpSync(asKilled, history, { recursive: true })
  }
  await killAsChangeIsLogged(bench.fleet, () => bench.run(null, 'go', edit('a.txt', 'old', 'new')))
  await bench.crash()
  await killAsChangeIsLogged(bench.fleet, () => bench.fleet.host.histories.close())
  bench.db.exec("DELETE FROM events WHERE type = 'files-changed'")
  await bench.crash()
  await bench.fleet.host.histories.close()
  for (const session of bench.fleet.sessions()) await undo(session, LAST, { force: ['a.txt'] })
  expect(bench.read('a.txt')).toBe('old\n')
})

test('a copy goes with the last session that refers to it', async () => {
  const bench = historyBench({ 'a.txt': 'first\n' })
  const a = await bench.run(null, 'a', shell('echo shared > a.txt; echo private > p.txt'))
  const b = await bench.run(null, 'b', shell('echo last > a.txt'))
  await bench.fleet.delete(a.id)
  await bench.restart()
  expect(
    bench
      .stored()
      .match(/first|shared|private|last/g)
      ?.sort(),
  ).toEqual(['last', 'shared'])
  await undo(bench.fleet.get(b.id), LAST)
  expect(bench.read('a.txt')).toBe('shared\n')
  await bench.fleet.delete(b.id)
  await bench.restart()
  expect(bench.stored()).toBe('')
})
