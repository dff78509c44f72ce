import {
  chmodSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
} from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { settled } from '../../support/follow.ts'
import { commitAll, fileIn, gitIn, makeRepository, writeFiles } from '../../support/repository.ts'
import { calling } from '../../support/scripted-engine.ts'
import { DONE, worktreeBench } from './bench.ts'

const LINES = 'one\n2\n3\n4\nfive\n6\n7\n8\nnine\n10\n11\n12\nlast\n'
const bytes = (last: number) => Uint8Array.of(0, 255, 13, 10, last)

test('three sessions change one file at once, and all three results apply over uncommitted work', async () => {
  const bench = worktreeBench({ 'мой файл.txt': LINES, 'staged.txt': 'a\n', 'stashed.txt': 'a\n' })
  const { project, engine, fleet } = bench
  writeFiles(project, { 'stashed.txt': 'b\n' })
  gitIn(project, 'stash')
  writeFiles(project, {
    'staged.txt': 'b\n',
    'untracked.txt': 'u\n',
    'мой файл.txt': LINES.replace('last', 'mine'),
  })
  gitIn(project, 'add', 'staged.txt')
  const before = bench.usersGit()
  const words = ['one', 'five', 'nine']
  const all = Promise.withResolvers<void>()
  const steps = (word: string) => [
    { ...calling('read', { path: 'мой файл.txt' }), hold: all.promise },
    calling('edit', { path: 'мой файл.txt', old: word, new: word.toUpperCase() }),
    calling('shell', { command: `cat staged.txt untracked.txt > ${word}.txt` }),
    DONE,
  ]
  engine.script(Object.fromEntries(words.map((word) => [word, steps(word)])))
  const sessions = await Promise.all(words.map((word) => bench.begin(word)))
  await expect.poll(() => engine.requests.length, { timeout: 20_000 }).toBe(3)
  all.resolve()
  await Promise.all(sessions.map((session) => settled(fleet, session)))
  expect(fileIn(project, 'мой файл.txt')).toBe(LINES.replace('last', 'mine'))

  const results = await Promise.all(sessions.map(({ id }) => bench.apply(id)))
  expect(results).toEqual(words.map((word) => ({ type: 'applied', files: [`${word}.txt`, 'мой файл.txt'] })))
  expect(fileIn(project, 'мой файл.txt')).toBe('ONE\n2\n3\n4\nFIVE\n6\n7\n8\nNINE\n10\n11\n12\nmine\n')
  for (const word of words) expect(fileIn(project, `${word}.txt`)).toBe('b\nu\n')
  expect(bench.usersGit()).toEqual(before)
})

test("binary files, modes, renames, deletions, links and the agent's commits all apply, and later work applies again", async () => {
  const bench = worktreeBench({
    'old.txt': LINES,
    'run.sh': 'x\n',
    'dir/gone.txt': 'g\n',
    swap: 's\n',
    secret: 'a\n',
    '.gitignore': '*.log\n',
  })
  const { project } = bench
  chmodSync(join(project, 'secret'), 0o600)
  const { id, folder } = await bench.ready()
  renameSync(join(folder, 'old.txt'), join(folder, 'new.txt'))
  for (const name of ['dir', 'swap']) rmSync(join(folder, name), { recursive: true })
  writeFiles(folder, { 'kept.log': 'k\n', 'noise.log': 'n\n' })
  gitIn(folder, 'add', '--force', 'kept.log')
  commitAll(folder, 'By the agent')
  writeFiles(folder, {
    'image.bin': bytes(1),
    'swap/inner.txt': 'i\n',
    secret: 'b\n',
    'clone/lib.txt': 'l\n',
  })
  makeRepository(join(folder, 'clone'), { commit: false })
  chmodSync(join(folder, 'run.sh'), 0o755)
  symlinkSync('new.txt', join(folder, 'link'))
  writeFiles(project, { 'old.txt': LINES.replace('one', 'mine') })

  expect((await bench.apply(id)).type).toBe('applied')
  expect(readdirSync(project).sort()).toEqual([
    '.git',
    '.gitignore',
    'clone',
    'image.bin',
    'kept.log',
    'link',
    'new.txt',
    'run.sh',
    'secret',
    'swap',
  ])
  expect(fileIn(project, 'new.txt')).toBe(LINES.replace('one', 'mine'))
  expect([...readFileSync(join(project, 'image.bin'))]).toEqual([...bytes(1)])
  expect(['run.sh', 'secret'].map((name) => statSync(join(project, name)).mode & 0o700)).toEqual([
    0o700, 0o600,
  ])
  expect(statSync(join(project, 'secret')).mode & 0o077).toBe(0)
  expect(readlinkSync(join(project, 'link'))).toBe('new.txt')
  expect([fileIn(project, 'swap/inner.txt'), fileIn(project, 'clone/lib.txt')]).toEqual(['i\n', 'l\n'])
  expect(await bench.status(id)).toMatchObject({ files: [], unmerged: false })

  writeFiles(project, { secret: 'mine\n' })
  writeFiles(folder, { 'image.bin': bytes(2), 'kept.log': 'more\n' })
  expect(await bench.apply(id)).toEqual({ type: 'applied', files: ['image.bin', 'kept.log'] })
  expect(fileIn(project, 'secret')).toBe('mine\n')
})

test.each(['true', 'input', 'false'])('with autocrlf %s, each file keeps its line ends', async (autocrlf) => {
  const bench = worktreeBench({ 'dos.txt': 'a\r\nb\r\n', 'unix.txt': 'a\nb\n' }, { commit: false })
  gitIn(bench.project, 'config', 'core.autocrlf', autocrlf)
  commitAll(bench.project, 'First')
  const { id, folder } = await bench.ready()
  expect((await bench.status(id)).files).toEqual([])
  for (const name of ['dos.txt', 'unix.txt'])
    writeFiles(folder, { [name]: fileIn(folder, name)?.replace('b', 'c') ?? '' })
  await bench.apply(id)
  expect([fileIn(bench.project, 'dos.txt'), fileIn(bench.project, 'unix.txt')]).toEqual([
    'a\r\nc\r\n',
    'a\nc\n',
  ])
})

test('a conflict changes nothing and names its files, and Apply works once the agent has resolved it', async () => {
  const bench = worktreeBench({ 'a.txt': LINES, 'logo.bin': '\0a', 'gone.txt': 'g\n' })
  const { project, engine, fleet } = bench
  const { session, id, folder, branch } = await bench.ready()
  writeFiles(folder, {
    'a.txt': LINES.replace('one', 'agent'),
    'logo.bin': '\0agent',
    'gone.txt': 'kept\n',
    'b.txt': 'b\n',
  })
  writeFiles(project, { 'a.txt': LINES.replace('one', 'user'), 'logo.bin': '\0user', 'c.txt': 'c\n' })
  rmSync(join(project, 'gone.txt'))
  commitAll(project, 'Second')

  expect(await bench.apply(id)).toEqual({ type: 'conflict', files: ['a.txt', 'gone.txt', 'logo.bin'] })
  expect(gitIn(project, 'status', '--short')).toBe('')
  expect(fileIn(folder, 'a.txt')).toBe(LINES.replace('one', 'agent'))

  const prompt = await bench.merge(id, true)
  await settled(fleet, session)
  expect(engine.requests.at(-1)?.messages.at(-1)?.text).toBe(prompt)
  expect(prompt).toMatch(/- a\.txt\n- gone\.txt: one side deleted.*\n- logo\.bin: .* logo\.bin~project/)
  expect(fileIn(folder, 'a.txt')).toMatch(/^<{7} \S+session\nagent\n={7}\nuser\n>{7} \S+project\n2\n/)
  expect([fileIn(folder, 'logo.bin~project'), fileIn(folder, 'c.txt')]).toEqual(['\0user', 'c\n'])
  await expect(bench.apply(id)).rejects.toThrow('still has conflicts in a.txt, logo.bin')
  expect(await bench.merge(id)).toContain('- a.txt')

  writeFiles(folder, { 'a.txt': LINES.replace('one', 'both') })
  renameSync(join(folder, 'logo.bin~project'), join(folder, 'logo.bin'))
  expect(await bench.apply(id)).toEqual({ type: 'applied', files: ['a.txt', 'b.txt', 'gone.txt'] })
  await bench.commit(id, 'Both')
  expect(gitIn(project, 'diff', '--name-only', `main...${branch}`)).toBe('a.txt\nb.txt\ngone.txt')
})

test('an Apply that cannot be finished is taken back, and files that git overlooks are never written over', async () => {
  const bench = worktreeBench({ 'a.txt': 'a\n', 'gone/b.txt': 'b\n', 'quiet.txt': 'q\n' })
  const { project } = bench
  const { id, folder } = await bench.ready()
  rmSync(join(folder, 'gone'), { recursive: true })
  writeFiles(folder, { 'a.txt': 'changed\n', 'new/c.txt': 'c\n', z: 'a file\n', local: 'agent\n' })
  writeFiles(project, { '.gitignore': 'local\n*.log\n', local: 'mine\n', 'z/debug.log': 'mine\n' })
  await expect(bench.apply(id)).rejects.toThrow('Nothing was changed: local would be written over')
  rmSync(join(folder, 'local'))
  await expect(bench.apply(id)).rejects.toThrow(
    'z cannot be written: a folder with other files has that name. Nothing was changed.',
  )
  expect(gitIn(project, 'status', '--short', '--ignored')).toBe('?? .gitignore\n!! local\n!! z/')

  gitIn(project, 'update-index', '--assume-unchanged', 'quiet.txt')
  writeFiles(project, { 'quiet.txt': 'mine\n' })
  writeFiles(folder, { 'quiet.txt': 'agent\n' })
  expect(await bench.apply(id)).toEqual({ type: 'conflict', files: ['quiet.txt'] })
})

test("Commit puts the work on the session's branch in the user's name, above their uncommitted work", async () => {
  const bench = worktreeBench({ 'a.txt': 'a\n' })
  const { project } = bench
  writeFiles(project, { 'mine.txt': 'm\n' })
  const before = bench.usersGit()
  const { id, folder, branch } = await bench.ready('Почини дату')
  expect(branch).toBe(`flotilla/почини-дату-${id.slice(0, 4)}`)
  await expect(bench.commit(id, 'Nothing')).rejects.toThrow('There is nothing to commit.')
  writeFiles(folder, { 'a.txt': 'b\n' })
  await bench.commit(id, 'Fix the date')
  expect(gitIn(project, 'log', '--format=%an: %s', '--name-only', `main..${branch}`)).toBe(
    'Анна: Fix the date\n\na.txt\nFlotilla: Uncommitted work in the project\n\nmine.txt',
  )
  expect(gitIn(folder, 'status', '--short', '--branch')).toBe(`## ${branch}`)
  expect(bench.usersGit()).toEqual(before)
  expect(await bench.status(id)).toMatchObject({ committed: true, atRisk: false, startedDirty: true })
  expect(await bench.discard(id)).toBe(branch)
  expect(bench.branches()).toEqual([branch, 'main'])
})

test("a worktree whose git files are damaged still applies, with none of that folder's settings, and is mended", async () => {
  const bench = worktreeBench({ 'a.txt': 'a\n' })
  const { session, id, folder, branch } = await bench.ready()
  rmSync(gitIn(folder, 'rev-parse', '--absolute-git-dir'), { recursive: true })
  rmSync(join(folder, '.git'))
  makeRepository(folder, { commit: false })
  gitIn(folder, 'config', 'filter.shout.clean', 'tr a-z A-Z')
  writeFiles(folder, { '.gitattributes': '*.txt filter=shout\n', 'a.txt': 'quiet\n' })
  await bench.apply(id)
  expect(fileIn(bench.project, 'a.txt')).toBe('quiet\n')
  session.tasks.send('More')
  await settled(bench.fleet, session)
  expect(gitIn(folder, 'status', '--short', '--branch')).toBe(`## ${branch}\n M a.txt\n?? .gitattributes`)
})

test('an ignored file that the agent wrote is work, and one that a command left is not', async () => {
  const bench = worktreeBench({ '.gitignore': 'out/\n' })
  const replies = [
    calling('write', { path: 'out/report.md', content: 'Findings\n' }),
    calling('shell', { command: 'touch out/build.o' }),
  ]
  bench.engine.reply = () => replies.shift() ?? DONE
  const { id } = await bench.ready()
  await bench.fleet.worktrees.settled()
  expect(await bench.status(id)).toMatchObject({ files: ['out/report.md'], atRisk: true })
  expect(await bench.apply(id)).toEqual({ type: 'applied', files: ['out/report.md'] })
  expect(fileIn(bench.project, 'out/report.md')).toBe('Findings\n')
  expect(await bench.status(id)).toMatchObject({ files: [], unmerged: false })
})
