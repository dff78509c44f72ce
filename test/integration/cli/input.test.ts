import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { jsonLines, npmCli } from '../../support/cli.ts'
import { writeConfig } from '../../support/folders.ts'
import { call, gate } from '../../support/scripted-endpoint.ts'
import { smallGguf } from '../../support/small-gguf.ts'
import { expectOneLine, openBench } from './bench.ts'

// biome-ignore format: a table
test.each([
  ['--context abc', '--context must be auto or a whole number from 512 to 4194304, not "abc".'],
  ['--max-output 1.5', '--max-output must be auto or a whole number from 16 to 1048576, not "1.5".'],
  ['--max-turns 0', '--max-turns must be a whole number from 1 to 100000, not "0".'],
  ['--temperature -1', '--temperature must be auto or a number from 0 to 2, not "-1".'],
  ['--endpoint localhost:8080', '--endpoint must be an http:// or https:// address, not "localhost:8080".'],
  ['--mode yolo', 'plan, ask, auto, unrestricted'],
  ['--image a.png', 'a.png cannot be read'],
  ['--worktree', 'is not in a git repository, so it cannot have a worktree.'],
  ['--deadline 5', '--deadline must be a length of time such as 90s, 10m or 2h, not "5".'],
  ['two', 'Put the prompt in quotes.'],
])('run %s is bad usage: %s', async (flags, says) => {
  const bench = await openBench()
  await expectOneLine(bench.cli(['run', ...flags.split(' '), 'words']), 2, says)
})

test('an empty prompt, a bad config.yaml and no model are each named', async () => {
  const bench = await openBench()
  await expectOneLine(bench.cli(['run', '-'], { input: ' \n' }), 2, 'The prompt is empty.')
  writeConfig(bench.dataDir, { kinds: { mine: { tool: 'read' } } })
  await expectOneLine(bench.cli(['run', 'x']), 2, 'config.yaml, line 1: "tool" is not a field of a kind')
  writeConfig(bench.dataDir, {})
  await expectOneLine(bench.cli(['run', 'x']), 2, 'No model is chosen.')
})

test('a flag, or standard input, that is past its limit is refused with the limit', async () => {
  const bench = await openBench()
  const long = 'x'.repeat(1_000_001)
  await expectOneLine(
    bench.cli(['run', '-'], { input: long }),
    2,
    'The prompt is longer than 1,000,000 characters.',
  )
  const flag = bench.cli(['run', '--kind', long.slice(0, 32_769), 'x'])
  await expectOneLine(flag, 2, 'The value of --kind is longer than 32,768 characters.')
})

test('a missing, cut-off or non-GGUF model gives one line and no session', async () => {
  const bench = await openBench()
  writeFileSync(join(bench.project, 'cut.gguf'), smallGguf().subarray(0, 500_000))
  writeFileSync(join(bench.project, 'page.gguf'), '<!doctype html>')
  await expectOneLine(bench.cli(['run', '--model', 'gone.gguf', 'x']), 2, 'gone.gguf')
  await expectOneLine(bench.cli(['run', '--model', 'cut.gguf', 'x']), 2, 'is cut off')
  await expectOneLine(bench.cli(['run', '--model', 'page.gguf', 'x']), 2, 'is not a GGUF file')
  expect(await bench.sessions()).toEqual([])
})

test('a dead endpoint fails the task with one line', async () => {
  const { cli, endpoint } = await openBench()
  await endpoint.stop()
  await expectOneLine(
    cli(['run', '--endpoint', endpoint.url, 'x']),
    1,
    `Nothing is listening at ${endpoint.url}`,
  )
})

test("under npm, relative paths are the caller's, standard output is only JSON, and SIGINT gives 130", async () => {
  const { root, endpoint } = await openBench()
  const held = gate()
  mkdirSync(join(root, 'под папка'))
  endpoint.script('Write', call('write', { path: 'a.txt', content: 'a' }), { gate: held })
  const paths = ['--data-dir', 'новые данные', '--cwd', 'под папка']
  const running = npmCli(['run', '--json', '--endpoint', endpoint.url, ...paths, 'Write'], { cwd: root })
  await Promise.race([held.reached, running])
  running.kill('SIGINT')
  const { exitCode, stdout } = await running
  expect(exitCode).toBe(130)
  expect(jsonLines(stdout).at(-1)).toMatchObject({ type: 'result', outcome: 'cancelled' })
  expect(readFileSync(join(root, 'под папка', 'a.txt'), 'utf8')).toBe('a')
  expect(readFileSync(join(root, 'новые данные', 'flotilla.db')).length).toBeGreaterThan(0)
})
