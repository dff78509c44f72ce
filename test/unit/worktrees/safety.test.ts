import { join } from 'node:path'
import { expect, test } from 'vitest'
import type { Session } from '../../../main/fleet/session.ts'
import { previewUndo } from '../../../main/fleet/undo.ts'
import { messagesOf, settled } from '../../support/follow.ts'
import { fileIn, gitIn, writeFiles } from '../../support/repository.ts'
import { calling, type ScriptedReply } from '../../support/scripted-engine.ts'
import { LAST, listed, shell, undo, write } from '../history/bench.ts'
import { DONE, worktreeBench } from './bench.ts'

async function working(files: Record<string, string> = { 'a.txt': 'a\n' }) {
  const bench = worktreeBench(files)
  const started = await bench.ready()
  /** Runs a task of these calls, and gives their statuses. */
  async function run(session: Session, ...calls: ScriptedReply[]): Promise<string[]> {
    const replies = [...calls]
    bench.engine.reply = () => replies.shift() ?? DONE
    session.tasks.send('Go on')
    await settled(bench.fleet, session)
    return messagesOf(session, 'tool')
      .slice(-calls.length)
      .map(({ status }) => status)
  }
  return { bench, run, ...started }
}

test('markers that a fork inherits or a rewind brings back never reach the project', async () => {
  const { bench, run, session, id } = await working()
  await run(session, write('a.txt', 'agent\n'))
  writeFiles(bench.project, { 'a.txt': 'user\n' })
  await bench.merge(id)
  await expect(bench.apply(bench.fleet.fork(id).id)).rejects.toThrow('still has conflicts in a.txt')
  bench.setUp('true')
  await expect(bench.apply(bench.fleet.fork(id).id)).rejects.toThrow('has yet to be set up')

  await run(session, calling('read', { path: 'a.txt' }), write('a.txt', 'both\n'))
  await bench.apply(id)
  await undo(session, LAST)
  await expect(bench.apply(id)).rejects.toThrow('still has conflicts in a.txt')
  expect(fileIn(bench.project, 'a.txt')).toBe('both\n')
})

test('neither a merge of the project nor the removal of the folder counts as the change of a job', async () => {
  const { bench, run, session, id } = await working()
  await run(session, shell('sleep 600', true))
  writeFiles(bench.project, { 'mine.txt': 'm\n' })
  await bench.merge(id)
  await bench.tidy(id)
  await session.host.histories.close()
  expect(await session.changes.list()).toEqual({ files: [], gaps: [] })
})

test('once the worktree is cleaned up, its changes can be reviewed and the conversation rewound', async () => {
  const { bench, run, session, id } = await working()
  await run(session, write('a.txt', 'b\n'), write('new.txt', 'n\n'))
  await bench.apply(id)
  await bench.tidy(id)
  expect(await listed(session)).toEqual(['a.txt changed +1 -1', 'new.txt created +1 -0'])
  expect(await previewUndo(session, LAST)).toMatchObject({
    files: [],
    gaps: [expect.stringContaining('worktree is gone')],
  })
  await expect(undo(session, { kind: 'file', path: 'a.txt' })).rejects.toThrow('worktree is gone')
  expect(await undo(session, LAST)).toMatchObject({ prompt: 'Go on' })
})

test("a rule for a path holds in the worktree and in the user's folder, whichever it names", async () => {
  const { bench, run, session } = await working({ 'db/1.sql': '1\n', 'vault/list': 'l\n' })
  bench.settings.rules = [
    { id: 'whole', path: join(bench.project, 'db'), verdict: 'deny' },
    { id: 'relative', path: 'vault/**', verdict: 'deny' },
  ]
  const calls = [write('db/2.sql', '2\n'), shell(`cat '${bench.project}/vault/list'`), write('b.txt', 'b\n')]
  expect(await run(session, ...calls)).toEqual(['denied', 'denied', 'ok'])
})

test('an untracked secret enters neither the worktree nor git, and is never written over', async () => {
  const bench = worktreeBench({ 'fixture.pem': 'old\n' })
  const { project } = bench
  writeFiles(project, { '.env': 'KEY=mine\n', '.env.example': 'KEY=\n', 'fixture.pem': 'new\n' })
  const { id, folder } = await bench.ready()
  expect(['.env', '.env.example', 'fixture.pem'].map((name) => fileIn(folder, name))).toEqual([
    null,
    'KEY=\n',
    'new\n',
  ])
  writeFiles(folder, { '.env': 'KEY=agent\n' })
  await expect(bench.apply(id)).rejects.toThrow('.env would be written over')
  expect(() => gitIn(project, 'cat-file', '-e', gitIn(project, 'hash-object', '.env'))).toThrow()
})
