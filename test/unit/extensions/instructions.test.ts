import { symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { execa } from 'execa'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { fitText } from '../../../main/extensions/fit.ts'
import { listInstructions } from '../../../main/extensions/listing.ts'
import { editPrompt, freshStart } from '../../../main/fleet/branching.ts'
import { exportJson } from '../../../main/fleet/export.ts'
import { applyUndo } from '../../../main/fleet/undo.ts'
import { findRepository } from '../../../main/workspace/worktrees/repository.ts'
import { estimateTokens } from '../../../shared/tokens.ts'
import { applyToTranscript, type TranscriptItem } from '../../../shared/transcript.ts'
import { eventsOf, settled } from '../../support/follow.ts'
import { calling } from '../../support/scripted-engine.ts'
import { briefingBench, LONG_INSTRUCTIONS } from './briefing-bench.ts'

test('the model gets the instructions of the user, the folders above and the project, before the prompt', async () => {
  const bench = briefingBench({ 'AGENTS.md': 'Use tabs.', 'CLAUDE.md': 'Use spaces.' })
  bench.put('../CLAUDE.md', 'Write in English.')
  bench.put(join(bench.dataDir, 'AGENTS.md'), 'Call me Ada.')
  const session = await bench.run()

  expect(bench.given('instructions')).toMatch(/Call me Ada.*Write in English.*From AGENTS.md:\nUse tabs/s)
  expect(bench.given('instructions')).not.toContain('spaces')
  expect(bench.engine.requests[0]?.messages.map(({ text }) => text)).toEqual([
    bench.given('instructions'),
    'Hello',
  ])
  expect(bench.engine.requests[0]?.frame.system).not.toContain('tabs')
  expect(session.log.events().reduce<readonly TranscriptItem[]>(applyToTranscript, [])).toMatchObject([
    { kind: 'prompt' },
    { kind: 'note', given: { sort: 'instructions' } },
    { kind: 'text' },
  ])
  expect(session.log.state.contextParts?.instructions).toBeGreaterThan(0)
})

test.for([
  ['a BOM and CRLF', Buffer.from('\uFEFF# Café\r\nUse tabs.\r\n')],
  ['CR alone', Buffer.from('# Café\rUse tabs.\r')],
  ['UTF-16', Buffer.from('\uFEFF# Café\r\nUse tabs.', 'utf16le')],
  ['big-endian UTF-16', Buffer.from('\uFEFF# Café\nUse tabs.', 'utf16le').swap16()],
  ['Windows-1252', Buffer.from('# Café\nUse tabs.', 'latin1')],
] as const)('an AGENTS.md saved with %s loads', async ([, bytes]) => {
  const bench = briefingBench()
  bench.put('AGENTS.md', bytes)
  await bench.run()
  expect(bench.given('instructions')).toMatch(/:\n# Café\nUse tabs\.$/)
})

test.for([
  ['.env', /secrets/],
  ['../notes.md', /outside the project/],
  ['token.json', /not Markdown/],
  ['private/plan.md', /rule "private"/],
  ['missing.md', /link to nothing/],
] as const)('a link to %s is not followed, and the user is told why', async ([target, why]) => {
  const bench = briefingBench()
  bench.settings.rules = [{ id: 'private', path: 'private/**', verdict: 'deny' }]
  if (target !== 'missing.md') bench.put(target, 'hunter2')
  symlinkSync(target, join(bench.project, 'AGENTS.md'))
  const session = await bench.run()

  expect(JSON.stringify(session.log.events())).not.toContain('hunter2')
  expect(eventsOf(session, 'engine-notice')[0]?.text).toMatch(why)
  expect(await listInstructions(bench.fleet.places(bench.project), null)).toMatchObject([
    { state: 'failed', note: why },
  ])
})

test('a 35 KB AGENTS.md keeps to a sixth of a small budget, and the rest can be read without an ask', async () => {
  const bench = briefingBench()
  const path = bench.put('../AGENTS.md', LONG_INSTRUCTIONS)
  bench.engine.window = 4096
  const session = await bench.run()
  const text = bench.given('instructions')

  expect(LONG_INSTRUCTIONS.length).toBeGreaterThan(35_000)
  expect(estimateTokens(text)).toBeLessThanOrEqual(3072 / 6)
  const offset = Number(/To see them, read .* with offset (\d+)/.exec(text)?.[1])
  const lines = LONG_INSTRUCTIONS.split('\n')
  expect(text).toContain(`${lines[offset - 2]}\n[Lines ${offset} to`)
  expect(text).toContain('Part 1 (28)')
  expect((await bench.call(session, 'read', { path, offset, limit: 1 }))?.text).toContain(lines[offset - 1])
  const [entry] = await listInstructions(bench.fleet.places(bench.project), session.log.state.window)
  expect(entry?.note).toMatch(
    /The whole file is [\d,]+ tokens. In a window of 4,096, a session is given \d+ of its 539 lines/,
  )
})

test('a large window takes all of it, and a smaller model later gets a shorter copy', async () => {
  const bench = briefingBench({ 'AGENTS.md': LONG_INSTRUCTIONS })
  bench.engine.window = 131_072
  const session = await bench.run()
  expect(bench.given('instructions')).toContain(LONG_INSTRUCTIONS.trim())

  bench.engine.window = 4096
  await bench.send(session, 'Again')
  expect(session.log.state.task?.outcome?.outcome).toBe('completed')
  expect(estimateTokens(bench.given('instructions'))).toBeLessThanOrEqual(3072 / 6)
})

test('whatever the text, it is whole or says what is left out, and keeps to its room', () => {
  const line = fc.oneof(
    fc.lorem({ maxCount: 60 }),
    fc.string({ unit: 'grapheme', maxLength: 300 }),
    fc.lorem().map((words) => `## ${words}`),
  )
  fc.assert(
    fc.property(
      fc.array(line, { maxLength: 60, size: 'max' }),
      fc.integer({ min: 80, max: 600 }),
      (lines, room) => {
        const whole = lines.join('\n')
        const { text, cut } = fitText({ text: whole, path: 'AGENTS.md' }, room)
        expect(estimateTokens(text)).toBeLessThanOrEqual(room + 8)
        if (cut) expect(text).toContain(`read AGENTS.md with offset ${cut.kept + 1}.`)
        else expect(text).toBe(whole.trim())
      },
    ),
    { seed: 9 },
  )
})

test('instructions survive a compaction, a fork, an edit and a restart, and a fresh start reads them anew', async () => {
  const bench = briefingBench({ 'AGENTS.md': 'Use tabs.' })
  const session = await bench.run()
  const first = bench.given('instructions')
  await editPrompt(session, null, `Hi. ${'Some more words. '.repeat(200)}`)
  await settled(bench.fleet, session)
  expect(bench.given('instructions')).toBe(first)

  bench.put('AGENTS.md', 'Use spaces.')
  await bench.send(session, 'More')
  session.tasks.compact()
  await settled(bench.fleet, session)
  expect(eventsOf(session, 'compacted')).toHaveLength(1)
  await bench.restart()
  const again = await bench.send(bench.fleet.get(session.id), 'After')
  expect(bench.given('instructions')).toBe(first)
  await bench.send(bench.fleet.fork(session.id), 'In the fork')
  expect(bench.given('instructions')).toBe(first)

  await freshStart(again)
  await bench.send(again, 'Anew')
  expect(bench.given('instructions')).toBe(first.replace('tabs', 'spaces'))
})

test('a model with no training in tools gets the instructions without the name of their file', async () => {
  const bench = briefingBench({ 'AGENTS.md': 'Use tabs.' })
  bench.engine.untrained = true
  await bench.run()
  expect(bench.given('instructions')).toMatch(/no reply\.\n\nUse tabs\.$/)
})

test('such a model is shown only the skills that its request names', async () => {
  const skill = '---\ndescription: Does it.\n---\nDo it.'
  const bench = briefingBench({
    '.agents/skills/say-hello/SKILL.md': skill,
    '.agents/skills/haiku/SKILL.md': skill,
  })
  bench.engine.untrained = true
  await bench.run()
  expect(bench.given('skills')).toContain('- say-hello:')
  expect(bench.given('skills')).not.toContain('haiku')
})

test('a child gets the instructions once, whether it is empty or forked', async () => {
  const bench = briefingBench({ 'AGENTS.md': 'Use tabs.' })
  bench.engine.script({
    Hello: [
      calling('delegate', { task: 'Empty' }),
      calling('delegate', { task: 'Forked', fork: true }),
      ...Array(3).fill({ text: 'Done.' }),
    ],
    Empty: [{ text: 'Done.' }],
    Forked: [{ text: 'Done.' }],
  })
  await bench.run()
  for (const task of ['Empty', 'Forked'])
    expect(
      bench.engine.heard(task)[0]?.messages.filter(({ text }) => text.includes('Use tabs.')),
    ).toHaveLength(1)
})

test("a worktree session gets its own copy, what git ignores, and the folders above the user's checkout", async () => {
  const bench = briefingBench({
    'app/AGENTS.md': 'Committed.',
    '.gitignore': 'CLAUDE.md\n',
    'CLAUDE.md': 'Ignored by git.',
  })
  bench.put('../AGENTS.md', 'Above.')
  const identity = ['-c', 'user.name=Ada', '-c', 'user.email=ada@example.com']
  for (const args of [['init'], ['add', '.'], [...identity, 'commit', '-m', 'First']])
    await execa('git', args, { cwd: bench.project })
  const project = join(bench.project, 'app')
  const { session } = bench.fleet.start({
    project,
    mode: 'auto',
    text: 'Hello',
    worktree: await findRepository(project),
  })
  await settled(bench.fleet, session)
  expect(bench.given('instructions')).toMatch(/Above\..*Ignored by git\..*From AGENTS.md:\nCommitted\.$/s)

  bench.put(join(session.folder ?? '', 'AGENTS.md'), 'Changed in the worktree.')
  await freshStart(session)
  await bench.send(session, 'Anew')
  expect(bench.given('instructions')).toMatch(/From AGENTS.md:\nChanged in the worktree\.$/)
})

test('the first prompt counts once in a search, an export, a fork, a retry and a rewind', async () => {
  const bench = briefingBench({ 'AGENTS.md': 'Use tabs.' })
  const session = await bench.run('Hello there')
  const shown = (id: string): string[] =>
    exportJson(id, bench.store.events(id)).messages.map(({ text }) => text.slice(0, 4))
  const heard = (): string[] | undefined =>
    bench.engine.requests.at(-1)?.messages.map(({ text }) => text.slice(0, 4))
  await editPrompt(session, null, null)
  await settled(bench.fleet, session)
  expect([shown(session.id), heard()]).toEqual([
    ['Hell', 'Foll', 'Done'],
    ['Foll', 'Hell'],
  ])
  expect(bench.store.search('Hello there')).toHaveLength(1)

  const fork = bench.fleet.fork(session.id)
  await editPrompt(fork, null, 'Bye.')
  await settled(bench.fleet, fork)
  expect([shown(fork.id), heard()]).toEqual([
    ['Foll', 'Bye.', 'Done'],
    ['Foll', 'Bye.'],
  ])

  const choice = { scope: 'conversation' as const, skip: [], force: [] }
  const { undoId } = await applyUndo(session, { kind: 'prompt', messageId: null }, choice)
  expect(shown(session.id)).toEqual([])
  await applyUndo(session, { kind: 'undo', undoId }, choice)
  await bench.send(session, 'More')
  expect(heard()).toEqual(['Foll', 'Hell', 'Done', 'More'])
})
