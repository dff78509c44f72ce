import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { openDatabase } from '../../../main/store/database.ts'
import { databasePath } from '../../../main/store/faults.ts'
import { assets } from '../../support/assets.ts'
import { cli, jsonLines } from '../../support/cli.ts'
import { overwritePages } from '../../support/damage.ts'
import { makeFolders, writeConfig } from '../../support/folders.ts'
import { BUILT_CLI, MB, readOnly, runWithMounts, smallDisk } from '../../support/mounts.ts'
import { addOldSessions } from '../../support/old-sessions.ts'
import { call, SCRIPTED_MODEL, startScriptedEndpoint } from '../../support/scripted-endpoint.ts'

async function openBench() {
  const folders = makeFolders()
  const endpoint = await startScriptedEndpoint()
  onTestFinished(async () => {
    await endpoint.stop()
    folders.remove()
  })
  await addOldSessions(folders, 2)
  const flotilla = [process.execPath, BUILT_CLI, '--data-dir', folders.dataDir]
  const run = ['run', '--cwd', folders.project, '--endpoint', endpoint.url, '--model', SCRIPTED_MODEL]
  return { ...folders, endpoint, flotilla, run }
}

test('a read-only folder is refused in one line, and its sessions can still be listed', async () => {
  const { dataDir, flotilla, run } = await openBench()
  const refused = await runWithMounts(readOnly(dataDir), [...flotilla, ...run, 'Go'])
  expect([refused.exitCode, refused.stderr]).toEqual([
    2,
    `flotilla: ${dataDir} cannot be written to: the disk is read-only. Make it writable and try again, or name another data folder with --data-dir.`,
  ])
  const listed = await runWithMounts(readOnly(dataDir), [...flotilla, 'sessions'])
  expect(listed.stdout).toMatch(/Old 1.*\n.*Old 2/)
})

test('a disk that fills during a task ends it as failed, and the next run is refused in one line', async () => {
  const { dataDir, endpoint, flotilla, run } = await openBench()
  endpoint.script('Go', call('shell', { command: `cat /dev/zero > "${dataDir}/filler"` }))
  const script = '"$@"; echo "status $?" >&2; cat /dev/zero >> "$0/filler" 2> /dev/null; "$@"'
  const words = [dataDir, ...flotilla, ...run, '--json', '--mode', 'unrestricted', 'Go']
  const ran = await runWithMounts(smallDisk(dataDir, 8 * MB), ['sh', '-c', script, ...words])
  const message = `The disk is full, so nothing can be saved in ${dataDir}. Free some space, then try again.`
  expect(jsonLines(ran.stdout).at(-1)).toMatchObject({ type: 'result', outcome: 'failed', error: message })
  expect([ran.exitCode, String(ran.stderr).split('\n').slice(-2)]).toEqual([
    2,
    ['status 1', `flotilla: ${message}`],
  ])
})

test('on a disk that is nearly full, a local model works and saves no state', async () => {
  const { dataDir, root, flotilla } = await openBench()
  writeConfig(root, { slots: 1, threads: 1, gpu: false, context: 4096 })
  const script = 'cp "$0"/../config.yaml "$0"; "$@"; find "$0" -name "*.state" -o -name "*.part"'
  const task = [
    'run',
    '--json',
    '--model',
    assets.denseTiny,
    '--kind',
    'chat',
    '--max-output',
    '16',
    '--max-turns',
    '1',
  ]
  const ran = await runWithMounts(smallDisk(dataDir, 8 * MB), [
    'sh',
    '-c',
    script,
    dataDir,
    ...flotilla,
    ...task,
    'Hi',
  ])
  expect(ran.stderr).toContain('limit of 1 turn')
  expect(jsonLines(ran.stdout).at(-1)).toMatchObject({ stopped_by: 'max_turns', usage: { output: 16 } })
})

test('a damaged database names the repair, which brings the sessions back', async () => {
  const bench = await openBench()
  overwritePages(bench.dataDir, [1])
  writeFileSync(join(bench.dataDir, 'owner.lock'), 'Damaged too. '.repeat(99))
  const refused = await cli(bench, [...bench.run, 'Go'])
  expect(refused.exitCode).toBe(2)
  expect(refused.stderr).toMatch(/^flotilla: The database is damaged: .* "flotilla repair"\.$/)
  const repaired = await cli(bench, ['repair'])
  expect(repaired.stdout).toMatch(
    /^2 sessions recovered\. No message was lost\..*\nThe damaged file is kept as /,
  )
  expect((await cli(bench, ['sessions'])).stdout).toMatch(/Old 1.*\n.*Old 2/)
})

test('a newer database is refused, and no byte of it changes', async () => {
  const bench = await openBench()
  openDatabase(bench.dataDir).exec('PRAGMA user_version = 999').close()
  const before = readFileSync(databasePath(bench.dataDir))
  for (const args of [[...bench.run, 'Go'], ['repair']]) {
    const { exitCode, stderr } = await cli(bench, args)
    expect([exitCode, stderr]).toEqual([
      2,
      expect.stringMatching(/^flotilla: .*newer Flotilla.*Update Flotilla.*$/),
    ])
  }
  expect(readFileSync(databasePath(bench.dataDir)).equals(before)).toBe(true)
  expect(readdirSync(bench.dataDir)).not.toContain('backups')
})
