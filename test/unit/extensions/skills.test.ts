import { mkdirSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { bundleFolder, installBundle, previewBundle } from '../../../main/extensions/bundles/install.ts'
import { parseFrontMatter } from '../../../main/extensions/front-matter.ts'
import { lentPaths } from '../../../main/extensions/lent.ts'
import { listSkills } from '../../../main/extensions/listing.ts'
import { loadMemories } from '../../../main/extensions/memory.ts'
import { loadSkills } from '../../../main/extensions/skills.ts'
import { estimateTokens } from '../../../shared/tokens.ts'
import { eventsOf, settled, until } from '../../support/follow.ts'
import { calling } from '../../support/scripted-engine.ts'
import { briefingBench, skillFile } from './briefing-bench.ts'

const PLAIN = '---\nname: pdf\ndescription: Fills forms.\n---\nSteps.\n'
const withFields = (fields: string): string => `---\n${fields}\n---\nSteps.\n`

test('a SKILL.md loads as people save it, or names the line that does not', async () => {
  const cases: [content: string | Buffer, expected: string | RegExp][] = [
    [PLAIN, 'Fills forms.'],
    [`\uFEFF${PLAIN.replaceAll('\n', '\r\n')}`, 'Fills forms.'],
    [Buffer.from(`\uFEFF${PLAIN}`, 'utf16le'), 'Fills forms.'],
    [`\n<!-- MIT\nlicence -->\n${PLAIN.replaceAll('---', '--- ')}`, 'Fills forms.'],
    [withFields('# mine\nDescription: Fills forms. # so far\nmetadata:\n  version: 1.0'), 'Fills forms.'],
    [withFields('description: Use when: a form\n  needs filling'), 'Use when: a form needs filling'],
    [withFields('description: "Big" forms\nargument-hint: [file] [page]'), '"Big" forms'],
    [withFields('name:pdf\ndescription:Fills forms.'), 'Fills forms.'],
    [withFields('description: >-\n  Fills\n  forms.'), 'Fills forms.'],
    [withFields('name: 2024'), 'Steps.'],
    ['# PDF\n\nFills forms.\n', 'Fills forms.'],
    ['---\nname: pdf\nSteps.', /^Line 1: .*no closing/],
    [withFields('name: pdf\ndescription: "Fills forms.\nlicense: MIT'), /^Line 3: the quote/],
    [withFields('description: a\nname: pdf\ndescription: b'), /^Line 4: .*unique/],
    [withFields('metadata:\n\tversion: 1'), /^Line 3: Tabs/],
    [withFields(Array.from({ length: 90_000 }, (_, key) => `k${key}: v`).join('\n')), /^Line 1: .*20,000/],
    [withFields(`metadata:\n  a: ${'['.repeat(19_000)}`), /^Line [23]: /],
    [`Fills forms.${'\r'.repeat(500_000)}`, 'Fills forms.'],
    ['', /empty/],
    [Buffer.from([0, 1, 2]), /not text/],
  ]
  const bench = briefingBench()
  const paths = cases.map(([content], index) => bench.put(`.agents/skills/case-${index}/SKILL.md`, content))
  const skills = await loadSkills(bench.fleet.places(bench.project))
  for (const [index, [, expected]] of cases.entries())
    expect(
      skills.find(({ path }) => path === paths[index]),
      `case ${index}`,
    ).toMatchObject(
      typeof expected === 'string'
        ? { description: expected }
        : { state: 'failed', note: expect.stringMatching(expected) },
    )
})

test('any front matter gives its fields or a line of the file', () => {
  const line = fc.oneof(
    fc.string(),
    fc.string().map((value) => `description: ${value}`),
    fc.constantFrom('a: &a [*a]', '  - x', 'b: *none', '? ['),
  )
  fc.assert(
    fc.property(fc.array(line, { maxLength: 6 }), (lines) => {
      const parsed = parseFrontMatter(['---', ...lines, '---', 'Steps.'].join('\n'))
      if ('fields' in parsed) expect(parsed.body).toMatch(/Steps\.$/)
      else expect(Number(/^Line (\d+): /.exec(parsed.problem)?.[1])).toBeLessThanOrEqual(lines.length + 1)
    }),
    { seed: 9, numRuns: 300 },
  )
})

test("skills are listed by name and description, and a project's takes the place of the user's", async () => {
  const bench = briefingBench({
    '.claude/skills/review/SKILL.md': skillFile('review'),
    '.flotilla/skills/team/release/SKILL.md': skillFile('release'),
    '.agents/skills/deploy/SKILL.md': withFields('disable-model-invocation: true'),
  })
  bench.put(join(bench.home, '.agents/skills/review/SKILL.md'), skillFile('review'))
  bench.put(join(bench.home, '.claude/skills/pdf/SKILL.md'), PLAIN)
  bench.put(join(bench.dataDir, 'skills/notes/SKILL.md'), skillFile('notes'))
  await bench.run()

  expect(bench.given('skills').split('\n').slice(1)).toEqual([
    '- release: About release. (.flotilla/skills/team/release/SKILL.md)',
    '- review: About review. (.claude/skills/review/SKILL.md)',
    `- notes: About notes. (${join(bench.dataDir, 'skills/notes/SKILL.md')})`,
    '- pdf: Fills forms. (~/.claude/skills/pdf/SKILL.md)',
  ])
  const listed = await listSkills(bench.fleet.places(bench.project))
  expect(listed.filter(({ name }) => name === 'review').map(({ state }) => state)).toEqual(['loaded', 'off'])
})

test('sixty skills keep to their share of a small window, and the model is told where the rest are', async () => {
  const names = Array.from({ length: 60 }, (_, index) => `skill-${index}`)
  const bench = briefingBench(
    Object.fromEntries(names.map((name) => [`.agents/skills/${name}/SKILL.md`, skillFile(name)])),
  )
  bench.engine.window = 4096
  await bench.run()
  expect(estimateTokens(bench.given('skills'))).toBeLessThanOrEqual(3072 / 12)
  expect(bench.given('skills')).toMatch(
    /\[\d+ more are left out to fit the window. They are folders in .agents\/skills.\]$/,
  )
})

test("the files beside a user's skill are read without an ask, and nothing else is", async () => {
  const bench = briefingBench()
  const folder = join(bench.home, '.claude/skills/pdf')
  for (const name of ['SKILL.md', 'forms.md', '.env', '../../settings.json'])
    bench.put(join(folder, name), PLAIN)
  symlinkSync('../../settings.json', join(folder, 'link.md'))
  const session = await bench.run()
  expect(await bench.call(session, 'read', { path: '~/.claude/skills/pdf/forms.md' })).toMatchObject({
    status: 'ok',
  })

  for (const [tool, name] of [
    ['read', '.env'],
    ['read', 'link.md'],
    ['write', 'new.md'],
  ] as const) {
    bench.calls.push(calling(tool, { path: join(folder, name), ...(tool === 'write' && { content: 'x' }) }))
    session.tasks.send('Go on')
    await until(bench.fleet, () => session.log.state.ask)
    await session.tasks.halt()
  }
})

test('a link in a project lends no folder outside it', async () => {
  const bench = briefingBench()
  bench.put('../private/SKILL.md', PLAIN)
  mkdirSync(join(bench.project, '.agents/skills'), { recursive: true })
  symlinkSync(join(bench.root, 'private'), join(bench.project, '.agents/skills/pdf'))
  mkdirSync(join(bench.root, 'other'))
  symlinkSync(bench.put('steps.md', PLAIN), join(bench.root, 'other/SKILL.md'))
  symlinkSync(join(bench.root, 'other'), join(bench.project, '.agents/skills/way-back'))
  const places = bench.fleet.places(bench.project)
  expect(await listSkills(places)).toMatchObject([{ state: 'failed' }, { state: 'failed' }])
  expect(await lentPaths(places)).toEqual([])
})

test("the user's skills and instructions, kept in a project, lead to no secret", async () => {
  const bench = briefingBench({ 'skills/pdf/SKILL.md': PLAIN, 'skills/keys/notes.md': '' })
  symlinkSync(join(bench.project, 'skills'), join(bench.dataDir, 'skills'))
  symlinkSync(bench.put('../home/.aws/notes.txt', 'hunter2'), join(bench.project, 'skills/keys/SKILL.md'))
  symlinkSync(bench.put('../home/token.json', 'hunter2'), join(bench.dataDir, 'AGENTS.md'))
  const session = await bench.run()
  expect(bench.given('skills')).toContain('- pdf: Fills forms.')
  expect(JSON.stringify(session.log.events())).not.toContain('hunter2')
})

test('a prompt calls a skill with its arguments, and a compaction keeps it', async () => {
  const bench = briefingBench({
    '.agents/skills/greet/SKILL.md': skillFile('greet', 'Greet $ARGUMENTS warmly.'),
  })
  const session = await bench.run(`Hello. ${'Some more words. '.repeat(200)}`)
  await bench.send(session, '/Greet Ada $& Bob')
  expect(bench.given('skill')).toMatch(/files are in .agents\/skills\/greet\..*\nGreet Ada \$& Bob warmly\.$/)
  const called = bench.given('skill')

  session.tasks.compact()
  await settled(bench.fleet, session)
  expect(eventsOf(session, 'compacted')).toHaveLength(1)
  session.tasks.send('Go on', { follows: true })
  await settled(bench.fleet, session)
  expect(bench.given('skill')).toBe(called)
})

test('a chat can call a skill, and is told of no file that it cannot read', async () => {
  const bench = briefingBench()
  bench.put(join(bench.dataDir, 'skills/pdf/SKILL.md'), PLAIN)
  const { session } = bench.fleet.start({ project: null, kind: 'chat', mode: 'auto', text: '/pdf' })
  await settled(bench.fleet, session)
  expect([bench.given('skills'), bench.given('skill')]).toEqual([
    '',
    '/pdf is a skill. Follow it now:\nSteps.',
  ])
})

test('a steering prompt calls a skill too', async () => {
  const bench = briefingBench({ '.agents/skills/commit/SKILL.md': skillFile('commit') })
  const session = bench.start('Hello')
  session.tasks.send('/skill:commit', { steer: true })
  await settled(bench.fleet, session)
  expect(bench.given('skill')).toContain('Steps of commit.')
})

test('a broken skill fails the task with its line, and a path is an ordinary prompt', async () => {
  const bench = briefingBench({ '.agents/skills/pdf/SKILL.md': '---\nname: pdf' })
  expect((await bench.run('/pdf')).log.state.failure).toMatch(/The skill pdf cannot be used.*Line 1/)
  expect(eventsOf(await bench.run(), 'engine-notice')).toMatchObject([
    { text: expect.stringMatching(/SKILL.md was not loaded. Line 1/) },
  ])
  expect((await bench.run('/skill:none')).log.state.failure).toBe('There is no skill none.')
  expect((await bench.run('/tmp is full')).log.state.task?.outcome).toMatchObject({ outcome: 'completed' })
})

test("an installed bundle's skills and memories reach a session, unless one of their files has changed", async () => {
  const bench = briefingBench()
  bench.put('../kit/bundle.yaml', 'name: kit\nversion: 1.0.0\n')
  for (const name of ['good', 'edited']) {
    bench.put(`../kit/skills/${name}/SKILL.md`, skillFile(name))
    bench.put(`../kit/skills/${name}/run.sh`, 'true')
  }
  for (const name of ['style', 'tone']) bench.put(`../kit/memories/${name}.md`, 'Be brief.')
  const [source, folder] = [join(bench.root, 'kit'), bundleFolder(bench.dataDir, 'kit')]
  installBundle(bench.dataDir, source, previewBundle(bench.dataDir, source).hash)
  for (const path of ['skills/edited/run.sh', 'memories/tone.md', 'skills/good/.DS_Store'])
    bench.put(join(folder, path), 'changed')
  const places = bench.fleet.places(bench.project)

  expect(await listSkills(places)).toMatchObject([
    { name: 'edited', state: 'failed', note: expect.stringContaining('run.sh is not as it was') },
    { name: 'good', state: 'loaded', bundle: 'kit' },
  ])
  expect(await lentPaths(places)).toEqual([join(folder, 'skills/good')])
  expect(await loadMemories(places)).toMatchObject([{ text: 'Be brief.' }, { state: 'failed', text: '' }])
  const session = await bench.run('/good')
  expect(bench.given('skill')).toContain('Steps of good.')
  expect(bench.given('memory')).toMatch(/:\n- style: Be brief\.$/)
  expect(await bench.call(session, 'read', { path: join(folder, 'skills/good/run.sh') })).toMatchObject({
    status: 'ok',
  })
  expect(await bench.call(session, 'memory', { action: 'forget', text: 'style' })).toMatchObject({
    status: 'denied',
  })
})
