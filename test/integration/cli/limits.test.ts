import { expect, test } from 'vitest'
import { jsonLines } from '../../support/cli.ts'
import { settled, until } from '../../support/follow.ts'
import { present } from '../../support/present.ts'
import { alive } from '../../support/processes.ts'
import { call, gate } from '../../support/scripted-endpoint.ts'
import { openBench, PATIENT } from './bench.ts'

test('a done check decides the result and the exit status, and stays with the session', async () => {
  const bench = await openBench()
  bench.endpoint.script('Go', { text: 'Not yet.' }, call('write', { path: 'a', content: '' }), {
    text: 'Now.',
  })
  const unmet = await bench.cli([
    'run',
    '--json',
    '--done-check',
    'test -e a',
    '--done-check-limit',
    '0',
    'Go',
  ])
  const result = jsonLines(unmet.stdout).at(-1)
  expect(result).toMatchObject({
    outcome: 'completed',
    stopped_by: null,
    check: { met: false, runs: 1 },
    text: 'Not yet.',
  })
  expect(unmet.exitCode).toBe(3)
  const met = await bench.cli(['run', '--session', result.session, 'More'])
  expect(met).toMatchObject({
    exitCode: 0,
    stdout: 'Now.',
    stderr: expect.stringContaining('▸ check passed: test -e a'),
  })
})

test('the limits of the flags hold for a task that is handed to the app', async () => {
  const bench = await openBench('handed to the app')
  bench.endpoint.script('Keep', { text: 'One.' }, { text: 'Two.' })
  bench.endpoint.script('Hang', { gate: gate() })
  const run = async (...args: string[]) => {
    const { exitCode, stdout } = await bench.cli(['run', '--json', ...args])
    const { outcome, stopped_by, text } = jsonLines(stdout).at(-1)
    return [exitCode, outcome, stopped_by, text]
  }
  expect(await run('--keep-working', '1', 'Keep')).toEqual([0, 'completed', null, 'Two.'])
  expect(await run('--max-tokens', '50', 'Go')).toEqual([3, 'stopped', 'spend', ''])
  expect(await run('--daily-tokens', '50', 'Go')).toEqual([3, 'stopped', 'spend', ''])
  expect(await run('--deadline', '0.3s', 'Hang')).toEqual([3, 'stopped', 'deadline', ''])
})

test('a deadline ends a hung command, a silent endpoint and an open ask within 2 s', async () => {
  const bench = await openBench()
  const silence = gate()
  bench.endpoint.script(
    'Command',
    call('shell', { command: "trap '' TERM; echo $$ > pid; while :; do sleep 1; done" }),
  )
  bench.endpoint.script('Silence', { gate: silence })
  bench.endpoint.script('Ask', call('ask-user', { question: 'Which?' }))
  const { fleet } = bench.openApp()
  const sessions = ['Command', 'Silence', 'Ask'].map(
    (text) => fleet.start({ project: bench.project, mode: 'unrestricted', text }).session,
  )
  await Promise.all([silence.reached, until(fleet, () => sessions[2]?.log.state.ask)])
  await expect.poll(() => bench.file('pid'), PATIENT).toMatch(/\n/)
  for (const { limits } of sessions) limits.set({ deadline_secs: 0.2 })
  for (const session of sessions) {
    expect(await settled(fleet, session)).toMatchObject({ outcome: 'stopped', stoppedBy: 'deadline' })
    const { task, deadlineAt } = session.log.state
    expect(present(task?.endedAt) - present(deadlineAt)).toBeLessThan(2000)
  }
  await expect.poll(() => alive([Number(bench.file('pid'))]), PATIENT).toEqual([])
})
