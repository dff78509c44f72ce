import { expect, test } from 'vitest'
import { jsonLines } from '../../support/cli.ts'
import { fileIn, gitIn, makeRepository, writeFiles } from '../../support/repository.ts'
import { call } from '../../support/scripted-endpoint.ts'
import { expectOneLine, OWNERS, openBench } from './bench.ts'

test.each(OWNERS)(
  'run --worktree says where the work is, and a conflict is handed back and applied (%s)',
  async (owner) => {
    const { cli, endpoint, project, file } = await openBench(owner)
    await expectOneLine(cli(['run', '--worktree', 'Greet']), 2, 'is not in a git repository')
    makeRepository(project)
    const write = (content: string) => call('shell', { command: `echo ${content} > a.txt` })
    endpoint.script('Greet', write('agent'), { text: 'Done.' }, write('both'), { text: 'Resolved.' })
    const first = await cli(['run', '--worktree', '--mode', 'unrestricted', '--json', 'Greet'])
    const { session, worktree } = jsonLines(first.stdout).at(-1)
    expect([file('a.txt'), fileIn(worktree.folder, 'a.txt')]).toEqual([null, 'agent\n'])
    await expectOneLine(cli(['worktree', 'discard', session]), 2, 'Pass --force')

    writeFiles(project, { 'a.txt': 'user\n' })
    expect(await cli(['worktree', 'apply', session])).toMatchObject({ exitCode: 3, stdout: 'a.txt' })
    const prompt = (await cli(['worktree', 'merge', session])).stdout
    const second = await cli(['run', '--session', session, '-'], { input: prompt })
    expect(second.stderr).toContain(`The work is in ${worktree.folder}, on the branch ${worktree.branch}.`)
    expect(await cli(['worktree', 'apply', session])).toMatchObject({ exitCode: 0, stdout: 'a.txt' })
    expect(file('a.txt')).toBe('both\n')

    expect((await cli(['worktree', 'clean'])).stdout).toContain(`Removed ${session}`)
    expect(gitIn(project, 'for-each-ref', '--format=%(refname)')).toBe('refs/heads/main')
  },
)
