import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { repositoryToTake } from '../../../main/desktop/worktree-choice.ts'
import { REMADE_NOTE } from '../../../main/fleet/worktree-text.ts'
import { findRepository } from '../../../main/workspace/worktrees/repository.ts'
import { wantsWorktree } from '../../../shared/worktree.ts'
import { messagesOf, settled, until } from '../../support/follow.ts'
import { commitAll, fileIn, gitIn, makeRepository, writeFiles } from '../../support/repository.ts'
import { calling, NEVER } from '../../support/scripted-engine.ts'
import { DONE, worktreeBench } from './bench.ts'

test.each([
  ['no commits', () => undefined],
  [
    'a detached HEAD',
    (project: string) => [commitAll(project, 'First'), gitIn(project, 'checkout', '--detach')],
  ],
  [
    'a branch named flotilla',
    (project: string) => [commitAll(project, 'First'), gitIn(project, 'branch', 'flotilla')],
  ],
])(
  'a subfolder of a repository with %s gets a worktree, where its child works too',
  async (_name, arrange) => {
    const bench = worktreeBench({ 'top.txt': 't\n', 'моя папка/a.txt': 'a\n' }, { commit: false })
    arrange(bench.project)
    const project = join(bench.project, 'моя папка')
    bench.engine.script({
      Parent: [calling('delegate', { task: 'Child' }), DONE, DONE],
      Child: [calling('shell', { command: 'cat a.txt ../top.txt > b.txt' }), DONE],
    })
    const { session, id, folder, branch } = await bench.ready('Parent', { project })
    expect(session.tree.map(({ row }) => [row.project, row.worktree?.folder])).toEqual([
      [project, folder],
      [project, folder],
    ])
    expect(gitIn(folder, 'branch', '--show-current')).toBe(branch)
    expect(fileIn(project, 'b.txt')).toBeNull()
    await bench.apply(id)
    expect(fileIn(project, 'b.txt')).toBe('a\nt\n')
  },
)

test('a plain folder, an ignored folder and a repository with submodules are refused with the reason', async () => {
  const { project, dataDir } = worktreeBench({ '.gitignore': 'build/\n', 'build/a': '' })
  await expect(findRepository(dataDir)).rejects.toThrow('is not in a git repository')
  await expect(findRepository(join(project, 'build'))).rejects.toThrow('Git ignores the folder build/')
  writeFiles(project, { 'lib/a': '' })
  makeRepository(join(project, 'lib'))
  commitAll(project, 'Add a submodule')
  await expect(findRepository(project)).rejects.toThrow(
    'with submodules cannot have a worktree, and lib is one',
  )
})

test('a worktree is the default only while another session is writing in the folder itself', async () => {
  const bench = worktreeBench({ 'a.txt': 'a\n' })
  const { fleet, project } = bench
  bench.engine.reply = () => ({ hold: NEVER })
  const wanted = (folder = project, kind = 'work') =>
    wantsWorktree({ project: folder, kind }, fleet.rows(), {})
  await bench.begin()
  bench.start('Plan', 'plan')
  fleet.start({ project, mode: 'auto', kind: 'explore', text: 'Look' })
  expect(wanted()).toBe(false)
  const writer = bench.start('Write')
  expect([wanted(), wanted(join(project, 'src')), wanted(`${project}2`), wanted(project, 'explore')]).toEqual(
    [true, true, false, false],
  )
  const taken = (worktree?: boolean) =>
    repositoryToTake({ project, mode: 'auto', text: 'Quick', worktree }, fleet.rows(), bench.settings)
  expect([(await taken())?.top, await taken(false)]).toEqual([project, undefined])
  await writer.tasks.halt()
  expect(wanted()).toBe(false)
})

test('the set-up command runs once before the first turn, can be stopped, fails clearly, and what it makes is not applied', async () => {
  const bench = worktreeBench({ '.gitignore': '.env\n', '.env': 'KEY=1\n', lock: 'a\n' })
  const { fleet, engine } = bench
  bench.setUp('echo fetching; sleep 600')
  const session = await bench.begin()
  await until(
    fleet,
    () => session.progress?.phase === 'set-up' && session.progress.output.includes('fetching'),
  )
  expect(session.row.detail).toBe('running the set-up command')
  session.tasks.stop()
  expect(await settled(fleet, session)).toEqual({ outcome: 'cancelled' })

  bench.setUp('echo no network; exit 7')
  session.tasks.resume()
  expect(await settled(fleet, session)).toMatchObject({
    error: { message: "The worktree's set-up command failed with exit code 7." },
  })
  expect(session.log.state.worktree?.news).toMatchObject({ type: 'set-up-failed', output: 'no network\n' })
  expect(engine.requests).toEqual([])

  bench.setUp('cp "$FLOTILLA_PROJECT/.env" . && echo b >> lock && touch made')
  for (const text of ['Again', 'And again']) session.tasks.send(text)
  expect(await settled(fleet, session)).toEqual({ outcome: 'completed' })
  const folder = session.folder ?? ''
  expect([fileIn(folder, '.env'), fileIn(folder, 'lock')]).toEqual(['KEY=1\n', 'a\nb\n'])
  writeFiles(folder, { 'work.txt': 'w\n' })
  expect(await bench.apply(session.id)).toEqual({ type: 'applied', files: ['work.txt'] })
})

test("a fork gets a worktree of its own with its source's work, and is set up before it has any file that an agent wrote", async () => {
  const bench = worktreeBench({ 'a.txt': 'a\n', '.gitignore': 'seen\n' })
  const { fleet } = bench
  bench.setUp('cp a.txt seen')
  const source = await bench.ready()
  writeFiles(source.folder, { 'a.txt': 'source\n' })
  const fork = fleet.fork(source.id)
  await fleet.worktrees.settled()
  await bench.discard(source.id, true)
  expect(await bench.status(fork.id)).toMatchObject({ files: ['a.txt'], atRisk: true })
  fork.tasks.send('Go on')
  expect(await settled(fleet, fork)).toEqual({ outcome: 'completed' })
  expect(['a.txt', 'seen'].map((name) => fileIn(fork.folder ?? '', name))).toEqual(['source\n', 'a\n'])
  await bench.apply(fork.id)
  expect(fileIn(bench.project, 'a.txt')).toBe('source\n')
})

test.each(['discarded', 'deleted by hand'])(
  'a session whose worktree was %s gets a new one, and its model is told',
  async (how) => {
    const bench = worktreeBench({ 'a.txt': 'a\n' })
    bench.engine.script({ Work: [calling('write', { path: 'b.txt', content: 'b\n' }), DONE], More: [DONE] })
    const { session, id, folder, branch } = await bench.ready()
    await expect(bench.discard(id)).rejects.toThrow('neither applied nor committed')
    if (how === 'discarded') await bench.discard(id, true)
    else rmSync(folder, { recursive: true })
    await expect(bench.apply(id)).rejects.toThrow("The session's worktree is gone")
    expect((await session.changes.list()).files).toHaveLength(how === 'discarded' ? 0 : 1)
    writeFiles(bench.project, { 'a.txt': 'later\n' })
    session.tasks.send('More')
    expect(await settled(bench.fleet, session)).toEqual({ outcome: 'completed' })
    expect([fileIn(folder, 'a.txt'), fileIn(folder, 'b.txt')]).toEqual(['later\n', null])
    expect(messagesOf(session, 'user').map(({ text }) => text)).toEqual(['Work', 'More', REMADE_NOTE])
    expect(gitIn(folder, 'status', '--short', '--branch')).toBe(`## ${branch}`)
  },
)
