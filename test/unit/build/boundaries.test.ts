import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { execa } from 'execa'
import { expect, test } from 'vitest'
import { root } from '../../../build/setup/paths.ts'
import { binScript } from '../../../build/setup/process.ts'
import { scratch } from './scratch.ts'

const FORBIDDEN = [
  ['main/cli', 'electron'],
  ['main/cli', '../desktop/tray.ts'],
  ['main/store', 'electron/main'],
  ['main/fleet', 'better-sqlite3'],
  ['main/documents/tables', 'better-sqlite3'],
  ['main/documents/tables/sqlite', 'electron'],
  ['main/desktop', 'node-llama-cpp'],
  ['main/engine/profiles', 'node-llama-cpp'],
  ['main/kernel', '../store/store.ts'],
  ['main/kernel', '../fleet/fleet.ts'],
  ['main/kernel', '../engine/local/engine.ts'],
  ['main/kernel/deep', '../../engine/profiles/generic.ts'],
  ['renderer/rail', '../../main/fleet/fleet.ts'],
  ['renderer', 'node:fs'],
  ['renderer', 'electron'],
  ['shared', '../main/engine/engine.ts'],
  ['shared', '../renderer/store.ts'],
  ['shared', 'node:path'],
  ['preload', '../main/index.ts'],
]

const ALLOWED = [
  ['main/desktop', 'electron'],
  ['preload', 'electron'],
  ['main/store', 'better-sqlite3'],
  ['main/documents/tables/sqlite', 'better-sqlite3'],
  ['main/engine/local', 'node-llama-cpp'],
  ['main/kernel', '../engine/engine.ts'],
  ['main/kernel/deep', '../../engine/engine.ts'],
  ['renderer/rail', '../../shared/events.ts'],
]

test('the linter refuses exactly the imports that cross a boundary', async () => {
  const cases = [...FORBIDDEN, ...ALLOWED]
  const files = cases.map(([folder, source], n) => [
    `${folder}/case-${n}.ts`,
    `export { x } from '${source}'\n`,
  ])
  const cwd = scratch({
    ...Object.fromEntries(files),
    'biome.json': readFileSync(join(root, 'biome.json'), 'utf8'),
  })
  const args = ['lint', '--vcs-enabled=false', '--reporter=github', '--max-diagnostics=none']
  const { stdout } = await execa(process.execPath, [binScript('@biomejs/biome'), ...args], {
    cwd,
    reject: false,
  })
  expect(cases.filter((_, n) => stdout.includes(`case-${n}.ts`))).toEqual(FORBIDDEN)
})
