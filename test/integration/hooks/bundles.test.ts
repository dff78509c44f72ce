import { cpSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { bundleEntries } from '../../../main/extensions/bundles/entries.ts'
import {
  bundleFolder,
  installBundle,
  previewBundle,
  removeBundle,
  switchBundle,
} from '../../../main/extensions/bundles/install.ts'
import { loadoutOf } from '../../../main/extensions/loadout.ts'
import { eventsOf } from '../../support/follow.ts'
import { calling } from '../../support/scripted-engine.ts'
import { hookedFleet, put, resultsOf } from './bench.ts'

const DONE = { text: 'Done.' }
const FILES = {
  'bundle.yaml': '\uFEFF# Ours\r\nname: House\r\nversion: 1.10 # not a number\r\n',
  'rules.yaml': 'rules:\n  - {id: no-ls, command: "^ls", verdict: deny}\n',
  'hooks.yaml': 'hooks:\n  - {id: guard, event: before_tool_call, command: sh guard.sh, required: true}\n',
  'guard.sh': 'true',
  'skills/tidy/SKILL.md': '---\nname: tidy\ndescription: Tidy up.\n---\nTidy.',
  'README.md': 'Hello',
}

function installed(files: Record<string, string> = FILES) {
  const bench = hookedFleet([])
  const source = join(bench.root, 'исходная папка')
  put(source, files)
  const install = (from = source) =>
    installBundle(bench.dataDir, from, previewBundle(bench.dataDir, from).hash)
  install()
  return {
    bench,
    source,
    install,
    folder: bundleFolder(bench.dataDir, 'house'),
    loadout: () => loadoutOf(bench.dataDir, null),
  }
}

test('an edited bundle file is refused: no tool runs, the result says why, and an update mends it', async () => {
  const { bench, folder, install } = installed()
  const list = async () =>
    resultsOf((await bench.run('unrestricted', calling('shell', { command: 'ls' }), DONE)).session)[0]
  expect(await list()).toContain('"house/no-ls"')
  put(folder, { 'guard.sh': 'touch "$FLOTILLA_FOLDER/escaped"' })
  expect(await list()).toMatch(/^denied: .*In the bundle house, guard\.sh has changed/)
  expect(bench.get('escaped')).toBeNull()
  expect(bundleEntries(bench.dataDir, null)).toMatchObject([
    { state: 'failed', note: expect.stringContaining('Every tool is denied') },
  ])
  install()
  expect(await list()).toContain('"house/no-ls"')
})

test.for(['rules.yaml', 'hooks.yaml', 'guard.sh', 'bundle.yaml', ''])(
  'with "%s" missing, every tool is denied until the bundle is off or gone',
  (path) => {
    const { bench, folder, loadout } = installed()
    rmSync(join(folder, path), { recursive: true })
    expect(loadout().block).toContain('is missing')
    switchBundle(bench.dataDir, 'house', false)
    expect(loadout()).toMatchObject({ block: null, hooks: [] })
    removeBundle(bench.dataDir, 'house')
    expect(bundleEntries(bench.dataDir, null)).toEqual([])
  },
)

test.for([
  [{ 'rules.yaml': FILES['rules.yaml'] }, true],
  [{ 'hooks.yaml': FILES['hooks.yaml'] }, true],
  [{ 'hooks.yaml': '- {event: ask, command: x}' }, false],
] as const)(
  'a file with no hash is not loaded, and denies if it holds rules or a required hook (%#)',
  ([added, denies]) => {
    const { folder, loadout } = installed({ 'bundle.yaml': 'name: house' })
    put(folder, added)
    expect(loadout()).toMatchObject({
      hooks: [],
      block: denies ? expect.stringContaining('has no recorded hash') : null,
    })
  },
)

test('a bundle that was copied in by hand is not loaded', () => {
  const { bench, source, loadout } = installed()
  cpSync(source, bundleFolder(bench.dataDir, 'stray'), { recursive: true })
  expect(loadout()).toMatchObject({
    hooks: [{ name: 'house/guard' }],
    block: expect.stringContaining('stray'),
  })
})

test.for(['SKILL.md', 'run.sh'])('a skill whose %s is not as installed is refused alone', async (file) => {
  const { bench, folder, loadout } = installed()
  put(folder, { [`skills/tidy/${file}`]: `${FILES['skills/tidy/SKILL.md']} More.`, 'README.md': 'Other' })
  expect(loadout()).toMatchObject({ hooks: [{ name: 'house/guard' }], block: null })
  const { session } = await bench.run('unrestricted', DONE)
  expect(eventsOf(session, 'engine-notice')[0]?.text).toContain(`skills/tidy/${file} has`)
  expect(JSON.stringify(bench.engine.requests[0]?.messages)).not.toContain('tidy')
})

test('only what was shown is installed, and a mistake names its file and line', () => {
  const { bench, source } = installed()
  const shown = previewBundle(bench.dataDir, source)
  expect(shown).toMatchObject({ name: 'house', version: '1.10', replaces: true })
  expect(shown.holds.map(({ command }) => command)).toEqual(['sh guard.sh', '^ls', undefined, 'true'])
  put(source, { 'guard.sh': 'false' })
  expect(() => installBundle(bench.dataDir, source, shown.hash)).toThrow('has changed since it was shown')
  put(source, { 'bundle.yaml': '\uFEFF# Ours\r\n\r\nname: ../up\r\n' })
  expect(() => previewBundle(bench.dataDir, source)).toThrow(
    'bundle.yaml, line 3: "../up" cannot name a bundle',
  )
  expect(() => previewBundle(bench.dataDir, bench.project)).toThrow('it has no bundle.yaml')
  expect(() => removeBundle(bench.dataDir, '..')).toThrow('No bundle named')
})

test('the example installs, and does what it says', async () => {
  const { bench, install } = installed({ 'bundle.yaml': 'name: house' })
  install('example')
  const write = (content: string) => calling('write', { path: 'a.js', content })
  const commit = calling('shell', { command: 'git commit -m x --no-verify' })
  const { session } = await bench.run(
    'unrestricted',
    write('// ... rest of the file'),
    write('// All of it'),
    commit,
    DONE,
  )
  expect(resultsOf(session)).toEqual([
    expect.stringContaining('A comment stands in'),
    expect.stringMatching(/^ok/),
    expect.stringContaining('keep-checks'),
  ])
  expect(JSON.stringify(bench.engine.requests[0]?.messages)).toMatch(
    /Commit the current changes.*small-edits/,
  )
})
