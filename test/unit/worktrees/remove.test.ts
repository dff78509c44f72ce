import { existsSync, readdirSync, renameSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { commitAll, gitIn, writeFiles } from '../../support/repository.ts'
import { worktreeBench } from './bench.ts'

test('worktrees go with their sessions, and a branch stays only where it holds unmerged work', async () => {
  const bench = worktreeBench({ 'a.txt': 'a\n', '.gitignore': 'deps\n' })
  const { project } = bench
  const [untouched, applied, merged, unapplied, scratch] = await Promise.all([
    bench.ready('Untouched'),
    bench.ready('Applied'),
    bench.ready('Merged'),
    bench.ready('Unapplied'),
    bench.ready('Scratch', { scratch: true }),
  ])
  writeFiles(untouched.folder, { deps: 'x'.repeat(500_000) })
  for (const { id, folder } of [applied, merged, unapplied, scratch]) writeFiles(folder, { [id]: 'work\n' })
  commitAll(applied.folder, 'By the agent')
  await bench.apply(applied.id)
  await bench.commit(merged.id, 'Mine')
  gitIn(project, 'merge', merged.branch)
  const entries = await bench.entries()
  expect(entries.flatMap((entry) => (entry?.status?.unmerged ? entry.title : [])).sort()).toEqual([
    'Scratch',
    'Unapplied',
  ])
  expect(entries.find((entry) => entry?.title === 'Untouched')?.bytes).toBeGreaterThan(500_000)

  for (const { id } of [untouched, applied, merged, unapplied]) await bench.fleet.delete(id)
  expect(existsSync(unapplied.folder), 'while the undo lasts').toBe(true)
  await bench.restart()
  await bench.fleet.worktrees.settled()
  expect(gitIn(project, 'worktree', 'list').split('\n')).toHaveLength(1)
  expect(gitIn(project, 'branch', '--format=%(refname:short)').split('\n')).toEqual([
    scratch.branch,
    unapplied.branch,
    'main',
  ])
  for (const { id, branch } of [unapplied, scratch])
    expect(gitIn(project, 'show', `${branch}:${id}`)).toBe('work')
  const kept = { title: null, bytes: 0, status: { present: false, unmerged: true } }
  expect(await bench.entries()).toMatchObject([kept, kept])

  await bench.discard(scratch.id, true)
  gitIn(project, 'merge', '--no-edit', unapplied.branch)
  await bench.restart()
  await bench.fleet.worktrees.settled()
  expect(bench.branches()).toEqual(['main'])
  expect(readdirSync(join(bench.dataDir, 'worktrees'), { recursive: true })).toEqual(['.scratch'])
})

test('what a crash left is found: known work is kept on its branch, and a folder that git cannot judge waits for the user', async () => {
  const bench = worktreeBench({ 'a.txt': 'a\n' })
  const { id, folder, branch } = await bench.ready()
  writeFiles(folder, { 'a.txt': 'work\n' })
  writeFiles(join(bench.dataDir, 'worktrees'), { 'stray/shop/b.txt': 'b\n', '.scratch/work-1/index': '' })
  bench.store.erase([id])
  renameSync(bench.project, `${bench.project} moved`)
  await bench.crash()
  await bench.fleet.worktrees.settled()
  expect(existsSync(join(bench.dataDir, 'worktrees', '.scratch', 'work-1'))).toBe(false)
  expect(await bench.entries()).toMatchObject([
    { id, status: null, problem: expect.stringContaining('does not exist') },
    { id: 'stray', status: null, problem: expect.stringContaining('no record') },
  ])
  await expect(bench.tidy('stray')).rejects.toThrow('no record')
  await bench.discard('stray', true)

  renameSync(`${bench.project} moved`, bench.project)
  await bench.restart()
  await bench.fleet.worktrees.settled()
  expect(existsSync(folder)).toBe(false)
  expect(gitIn(bench.project, 'show', `${branch}:a.txt`)).toBe('work')
  expect(bench.fleet.worktrees.ids()).toEqual([id])
})
