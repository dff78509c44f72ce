import {
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  symlinkSync,
} from 'node:fs'
import { join } from 'node:path'
import { execaSync } from 'execa'
import { expect, test } from 'vitest'
import { freshStart } from '../../../main/fleet/branching.ts'
import { exportJson, exportMarkdown } from '../../../main/fleet/export.ts'
import type { Session } from '../../../main/fleet/session.ts'
import { applyToCalls, NO_CALLS } from '../../../shared/calls.ts'
import { applyToTranscript, type TranscriptItem } from '../../../shared/transcript.ts'
import { messagesOf } from '../../support/follow.ts'
import { calling, NEVER } from '../../support/scripted-engine.ts'
import { edit, historyBench, LAST, listed, shell, undo, verdicts, waitFor, write } from './bench.ts'

const change = (path: string, old: string, now: string) => [calling('read', { path }), edit(path, old, now)]
const shown = (session: Session) =>
  session.log
    .events()
    .reduce<readonly TranscriptItem[]>(applyToTranscript, [])
    .flatMap((item) => (item.kind === 'prompt' ? item.text : item.kind === 'rewind' ? item.by : []))

/** Every entry of a folder, with its mode and its content or target. */
function picture(folder: string): string[] {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .map((entry) => {
      const path = join(entry.parentPath, entry.name)
      const content = entry.isSymbolicLink()
        ? readlinkSync(path)
        : entry.isFile() && readFileSync(path, 'hex')
      return `${path} ${lstatSync(path).mode} ${content}`
    })
    .sort()
}

test("undoing A keeps B's work in another file, and at other lines of the same one", async () => {
  const { run, read } = historyBench({ a: 'a\n', b: 'b\n', both: '1\n2\n3\n' })
  const a = await run(null, 'A', ...change('a', 'a', 'A'), ...change('both', '1', 'A'))
  const b = await run(null, 'B', ...change('b', 'b', 'B'), ...change('both', '2', 'B'))
  await run(a, 'A again', ...change('both', '3', 'A'))
  const first = { kind: 'prompt', messageId: messagesOf(a, 'user')[0]?.id ?? '' } as const
  await run(b, 'B again', shell('echo 4 >> both'))
  expect(await verdicts(a, first)).toEqual({ a: 'clean', both: 'merged' })
  await undo(a, first)
  expect(['a', 'b', 'both'].map(read)).toEqual(['a\n', 'B\n', '1\nB\n3\n4\n'])
  expect(await listed(a)).toEqual([])
  expect(await listed(b)).toEqual(['b changed +1 -1', 'both changed +2 -1'])
})

test('an overlap changes nothing until it is skipped or forced, and an undo gives the lost work back', async () => {
  const { run, read, put } = historyBench({ a: 'a\n', both: '1\n2\n3\n' })
  const session = await run(null, 'A', ...change('a', 'a', 'A'), ...change('both', '1', 'A'))
  put('both', 'B\n2\nB\n')
  expect(await verdicts(session)).toEqual({ a: 'clean', both: 'overlap' })
  await expect(undo(session, LAST)).rejects.toThrow("Somebody else's work in both could be lost")
  expect([read('a'), shown(session)]).toEqual(['A\n', ['A']])

  await undo(session, LAST, { scope: 'files', skip: ['both'] })
  expect([read('a'), read('both')]).toEqual(['a\n', 'B\n2\nB\n'])
  const { undoId } = await undo(session, { kind: 'file', path: 'both' }, { force: ['both'] })
  expect(read('both')).toBe('1\n2\nB\n')
  await undo(session, { kind: 'undo', undoId })
  expect(read('both')).toBe('B\n2\nB\n')
  expect(await verdicts(session)).toEqual({ both: 'overlap' })
})

test('creations, deletions, binary files, modes, links and folders go back and forth, and git is untouched', async () => {
  const { run, put, at, project } = historyBench({ 'dir/x': 'x', 'run.sh': 'echo', file: 'f', target: 't' })
  put('image', Buffer.from([0, 1, 2, 255]))
  symlinkSync('target', at('link'))
  execaSync('sh', ['-c', 'git init -q --template= && git add file'], { cwd: project })
  const before = picture(project)
  const command = `rm -r dir link file; echo d > dir; mkdir file; echo y > file/y; echo l > link; chmod +x run.sh
    printf '\\0\\7' > image; ln -sf run.sh target; mkdir -p new/deep; touch new/deep/z`
  const session = await run(null, 'go', shell(command), write('made/by/tool', 't'))
  const after = picture(project)
  const { undoId } = await undo(session, LAST)
  expect(picture(project)).toEqual(before)
  await undo(session, { kind: 'undo', undoId })
  expect(picture(project)).toEqual(after)
})

test('a rewind is undone after a restart, in the transcript, the search, the calls and the export', async () => {
  const bench = historyBench()
  const { id } = await bench.run(await bench.run(null, 'one', write('a', '1')), 'walrus', write('a', '2'))
  const session = () => bench.fleet.get(id)
  const whole = exportMarkdown(session().log.events())
  const { task, headId } = session().log.state
  const { undoId, prompt } = await undo(session(), LAST)
  expect([prompt, bench.read('a'), shown(session())]).toEqual(['walrus', '1', ['one', 'rewind']])
  expect(bench.store.search('walrus')).toEqual([])
  expect(JSON.stringify(exportJson(id, session().log.events()).messages)).not.toContain('walrus')

  await bench.restart()
  await undo(session(), { kind: 'undo', undoId })
  expect([bench.read('a'), shown(session())]).toEqual(['2', ['one', 'walrus']])
  expect(session().log.state).toMatchObject({ task: JSON.parse(JSON.stringify(task)), headId })
  expect(bench.store.search('walrus')).toHaveLength(2)
  expect(exportMarkdown(session().log.events())).toBe(whole)
  expect(session().log.events().reduce(applyToCalls, NO_CALLS)).toMatchObject({
    rewound: false,
    head: { messageId: headId },
  })
  await expect(undo(session(), { kind: 'undo', undoId })).rejects.toThrow('undone already')
  await bench.run(session(), 'three')
  expect(
    bench.engine.requests
      .at(-1)
      ?.messages.filter(({ role }) => role === 'user')
      .map(({ text }) => text),
  ).toEqual(['one', 'walrus', 'three'])
})

test('undoing a rewind after the conversation has gone on drops what came since, but not across a fresh start', async () => {
  const { run, store, read } = historyBench()
  const session = await run(null, 'walrus', write('a', '1'))
  const { undoId } = await undo(session, LAST, { scope: 'conversation' })
  expect(read('a')).toBe('1')
  await run(session, 'narwhal')
  await undo(session, { kind: 'undo', undoId })
  expect([shown(session), store.search('narwhal')]).toEqual([['walrus'], []])
  const again = await undo(session, LAST)
  await freshStart(session)
  await expect(undo(session, { kind: 'undo', undoId: again.undoId })).rejects.toThrow('fresh start')
})

test('the model is told once of files put back under a conversation that stays', async () => {
  const { run } = historyBench()
  const session = await run(null, 'one', write('a', '1'), write('b', '1'))
  const notes = () =>
    messagesOf(session, 'user').flatMap(({ source, text }) => (source === 'note' ? text : []))
  const { undoId } = await undo(session, { kind: 'file', path: 'b' })
  await undo(session, { kind: 'undo', undoId })
  await undo(session, { kind: 'file', path: 'a' })
  await run(await run(session, 'two'), 'three', write('c', '1'))
  await undo(session, LAST)
  await run(session, 'four')
  expect(notes()).toEqual([expect.stringMatching(/^The user has undone changes.*: a\.$/)])
})

test('a rewind stops the task and its jobs, while a revert waits for its end', async () => {
  const { begin, engine, read } = historyBench()
  const session = begin(null, 'go', write('a', '1'), shell(waitFor('never'), true), { hold: NEVER })
  await expect.poll(() => engine.requests).toHaveLength(3)
  await expect(undo(session, { kind: 'file', path: 'a' })).rejects.toThrow('A task is running')
  await undo(session, LAST)
  expect([read('a'), session.jobs, shown(session)]).toEqual([null, [], ['rewind']])
})

test('nothing is written through a folder that has become a link', async () => {
  const { run, at } = historyBench({ 'dir/a': 'a' })
  const session = await run(null, 'go', shell('rm dir/a'))
  mkdirSync(at('../elsewhere'))
  renameSync(at('dir'), at('moved'))
  symlinkSync('../elsewhere', at('dir'))
  await expect(undo(session, LAST)).rejects.toThrow('its folder has become a link')
  expect(existsSync(at('../elsewhere/a'))).toBe(false)
})
