import { execFileSync, spawnSync } from 'node:child_process'
import { linkSync, lstatSync, readdirSync, statSync, symlinkSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { writeAtomic } from '../../../main/workspace/atomic-write.ts'
import { sweepTemporaries } from '../../../main/workspace/temporaries.ts'
import { makeFolders } from '../../support/folders.ts'
import { createBench } from '../tools/bench.ts'

const MODULE = new URL('../../../main/workspace/atomic-write.ts', import.meta.url).href

test('a reader sees the old bytes or the new, and no temporary file stays', async () => {
  const bench = createBench()
  const versions = ['a', 'b', 'c', 'd'].map((letter) => letter.repeat(2_000_000))
  const file = bench.put('f', 'first')
  let writing = true
  const writes = Promise.all(versions.map((version) => writeAtomic(file, version))).then(() => {
    writing = false
  })
  while (writing) expect(['first', ...versions].includes(await readFile(file, 'utf8'))).toBe(true)
  await writes
  expect(readdirSync(bench.project)).toEqual(['f'])
})

test.for(['exists', 'dangles'])('a chain of links whose target %s stays a chain of links', async (kind) => {
  const bench = createBench()
  if (kind === 'exists') bench.put('deep/target', 'old')
  symlinkSync('deep/target', join(bench.project, 'inner'))
  symlinkSync('inner', join(bench.project, 'outer'))
  await writeAtomic(join(bench.project, 'outer'), 'new')
  expect(bench.get('deep/target')).toBe('new')
  for (const link of ['inner', 'outer'])
    expect(lstatSync(join(bench.project, link)).isSymbolicLink()).toBe(true)
})

test('a file with hard links is replaced whole, and its other names keep the old text', async () => {
  const bench = createBench()
  const file = bench.put('one', 'a longer old text')
  linkSync(file, join(bench.project, 'two'))
  await writeAtomic(file, new TextEncoder().encode('new'))
  expect([bench.get('one'), bench.get('two'), statSync(file).nlink]).toEqual(['new', 'a longer old text', 1])
})

test('a file whose name leaves no room for a suffix can be written', async () => {
  const bench = createBench()
  const name = 'n'.repeat(255)
  for (const text of ['first', 'second']) {
    await writeAtomic(join(bench.project, name), text)
    expect(bench.get(name)).toBe(text)
  }
})

test.for([1, 2])('a write that runs out of room fails and leaves the old bytes (links: %i)', (links) => {
  const bench = createBench()
  const file = bench.put('f', 'old')
  if (links === 2) linkSync(file, join(bench.project, 'g'))
  // A size limit stands in for a full disk, which sends no signal.
  const script = `process.on('SIGXFSZ', () => {}); import(${JSON.stringify(MODULE)})
    .then(({ writeAtomic }) => writeAtomic(process.argv[1], 'x'.repeat(1e6)))
    .catch((error) => console.log(error.code))`
  const limited = ['-c', 'ulimit -f 64; exec "$@"', 'sh', process.execPath, '-e', script, file]
  expect(execFileSync('sh', limited, { encoding: 'utf8' }).trim()).toBe('EFBIG')
  expect(bench.get('f')).toBe('old')
  expect(readdirSync(bench.project)).toHaveLength(links)
})

test.for([
  ['a plain file', 'f', 1],
  ['a file with hard links', 'f', 2],
  ['a file with a very long name', 'n'.repeat(255), 1],
] as const)('a kill in the middle of writing %s leaves the old bytes', async ([, name, links]) => {
  const bench = createBench()
  const file = bench.put(name, 'old')
  if (links === 2) linkSync(file, join(bench.project, 'g'))
  // Node writes a large buffer in pieces, so the process can kill itself as soon as a first one is on disk.
  const script = `const { readdirSync, statSync } = require('node:fs')
    const partial = (name) => statSync(name, { throwIfNoEntry: false })?.size > 3
    const look = () => (readdirSync('.').some(partial) ? process.kill(process.pid, 'SIGKILL') : setImmediate(look))
    import(${JSON.stringify(MODULE)}).then(({ writeAtomic }) => { look(); writeAtomic(process.argv[1], 'x'.repeat(8e6)) })`
  const { signal } = spawnSync(process.execPath, ['-e', script, file], { cwd: bench.project })
  expect(signal).toBe('SIGKILL')
  const sizes = readdirSync(bench.project).map((each) => statSync(join(bench.project, each)).size)
  expect(sizes.some((size) => size > 3 && size < 8e6)).toBe(true)
  expect(bench.get(name)).toBe('old')
  if (links === 2) expect(bench.get('g')).toBe('old')
})

test('the next owner removes the temporary file that a kill left, and no other file', () => {
  const bench = createBench()
  const { dataDir, remove } = makeFolders()
  onTestFinished(remove)
  const others = ['.flotilla-mine', 'f', 'f.1']
  for (const name of others) bench.put(name, 'old')
  const script = `import { readdirSync } from 'node:fs'
    import { writeAtomic } from ${JSON.stringify(MODULE)}
    import { sweepTemporaries } from ${JSON.stringify(new URL('temporaries.ts', MODULE))}
    const look = () => (readdirSync('.').length > 3 ? process.kill(process.pid, 'SIGKILL') : setImmediate(look))
    sweepTemporaries(process.argv[1])
    look()
    writeAtomic('f', 'x'.repeat(8e6))`
  spawnSync(process.execPath, ['--input-type=module', '-e', script, dataDir], { cwd: bench.project })
  expect(readdirSync(bench.project)).toHaveLength(4)
  sweepTemporaries(dataDir)
  expect(readdirSync(bench.project).sort()).toEqual(others)
  expect(readdirSync(join(dataDir, 'temporaries'))).toEqual([])
})
