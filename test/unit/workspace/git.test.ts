import { chmodSync, symlinkSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { GitMissing, git } from '../../../main/workspace/git.ts'
import { makeFolders } from '../../support/folders.ts'
import { makeRepository, writeFiles } from '../../support/repository.ts'

test("git ignores the caller's GIT_ variables, and its errors name the cause", async () => {
  const { project, dataDir, remove } = makeFolders()
  onTestFinished(remove)
  makeRepository(project)
  vi.stubEnv('GIT_DIR', dataDir)
  onTestFinished(() => void vi.unstubAllEnvs())
  expect(await git(['branch', '--show-current'], { cwd: project })).toBe('main')
  await expect(git(['status'], { cwd: dataDir })).rejects.toThrow('git status failed: not a git repository')
  await expect(git(['status'], { cwd: join(project, 'gone') })).rejects.toThrow('gone does not exist')
  await expect(git(['status'], { cwd: project, env: { PATH: dataDir } })).rejects.toThrow(GitMissing)
})

test('a git that lies in a project, a venv or node_modules is never the one that runs', async () => {
  const { project, dataDir, remove } = makeFolders()
  onTestFinished(remove)
  const other = join(project, '..', 'other')
  const folders = [join(project, 'bin'), join(other, 'env/bin'), join(other, 'node_modules/.bin')]
  for (const folder of folders) {
    writeFiles(folder, { git: '#!/bin/sh\necho planted\n' })
    chmodSync(join(folder, 'git'), 0o755)
  }
  writeFiles(other, { 'env/pyvenv.cfg': '' })
  symlinkSync(join(project, 'bin'), join(other, 'link'))
  vi.stubEnv('PATH', ['bin', join(other, 'link'), ...folders, process.env.PATH].join(delimiter))
  onTestFinished(() => void vi.unstubAllEnvs())
  expect(await git(['version'], { cwd: project })).toMatch(/^git version/)
  expect(await git(['version'], { cwd: dataDir, checkout: project })).toMatch(/^git version/)
})
