import { expect, onTestFinished, test } from 'vitest'
import { confinement } from '../../../main/guardrails/sandbox/availability.ts'
import { suggestChecks } from '../../../main/limits/suggest-check.ts'
import { Trials } from '../../../main/limits/trials.ts'
import { DEFAULT_CHECK } from '../../../shared/limits.ts'
import { makeFolders } from '../../support/folders.ts'
import { scriptedFleet } from '../../support/scripted-fleet.ts'

const script = (test: string): string => JSON.stringify({ scripts: { test } })

test.each<[string, Record<string, string>, string[]]>([
  ['a test script', { 'package.json': `\uFEFF${script('vitest')}` }, ['npm test']],
  ['a pnpm lock file', { 'package.json': script('vitest'), 'pnpm-lock.yaml': '' }, ['pnpm test']],
  ['a yarn lock file', { 'package.json': script('vitest'), 'yarn.lock': '' }, ['yarn test']],
  ['the placeholder of npm', { 'package.json': script('echo "Error: no test specified" && exit 1') }, []],
  ['a broken package.json', { 'package.json': '{' }, []],
  ['Python tests', { 'tests/test_cart.py': '' }, ['pytest']],
  ['settings for pytest', { 'pyproject.toml': '[project]\n[tool.pytest.ini_options]' }, ['pytest']],
  ['Python with no tests', { 'pyproject.toml': '[project]' }, []],
  ['a Makefile with no test rule', { Makefile: '.PHONY: test\ntest := 1\nlatest:\n' }, []],
  [
    'several languages',
    { 'Cargo.toml': '', 'go.mod': '', Makefile: 'all:\r\ncheck test: all\r\n' },
    ['cargo test', 'go test ./...', 'make test'],
  ],
])('a project with %s gets the checks that fit it', async (_name, files, expected) => {
  const { project, remove } = makeFolders(files)
  onTestFinished(remove)
  expect(await suggestChecks(project)).toEqual(expected)
})

test('a tried check needs no session, and its result outlasts a restart and a trial that was stopped', async () => {
  const bench = scriptedFleet()
  const { project } = bench
  const printed = Promise.withResolvers<void>()
  const trials = new Trials(bench.store, (_project, trial) => trial?.output && printed.resolve())
  const toolbox = bench.fleet.spareToolbox(project, 'unrestricted')
  const run = (command: string): Promise<void> => trials.run(project, { ...DEFAULT_CHECK, command }, toolbox)

  const slow = run('echo begun; sleep 600')
  await printed.promise
  await expect(run('exit 0')).rejects.toThrow('already being tried')
  trials.stop(project)
  await slow
  expect(trials.read(project)).toBeNull()

  await run('echo broken; exit 2')
  const stopped = run('sleep 600')
  trials.stopAll()
  await stopped
  await bench.restart()
  expect(new Trials(bench.store, () => {}).read(project)?.run).toMatchObject({
    status: 'failed',
    exitCode: 2,
    output: expect.stringContaining('broken'),
  })
})

test('a check tried in auto mode is confined as a session’s would be, and what it writes is no session’s change', async () => {
  const { fleet, store, project } = scriptedFleet()
  const trials = new Trials(store, () => {})
  const toolbox = fleet.spareToolbox(project, 'auto')
  await trials.run(project, { ...DEFAULT_CHECK, command: 'echo done > report.txt' }, toolbox)
  await toolbox.stopJobs()
  expect(trials.read(project)?.run).toMatchObject({ status: 'passed', sandbox: await confinement('auto') })
  expect(store.sessions()).toEqual([])
})
