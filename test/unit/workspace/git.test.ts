import { join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { GitMissing, git } from '../../../main/workspace/git.ts'
import { makeFolders } from '../../support/folders.ts'
import { makeRepository } from '../../support/repository.ts'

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
