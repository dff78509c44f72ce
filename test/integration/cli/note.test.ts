import { expect, test } from 'vitest'
import { until } from '../../support/follow.ts'
import { call } from '../../support/scripted-endpoint.ts'
import { expectOneLine, OWNERS, openBench } from './bench.ts'

test.for(OWNERS)('a note from a script is stored once, and reaches the next task (%s)', async (owner) => {
  const { cli, endpoint, sessions } = await openBench(owner)
  const model = endpoint.script('First', { text: 'One.' }, { text: 'Two.' })
  await cli(['run', 'First'])
  const id = (await sessions())[0]?.id ?? ''
  const twice = await Promise.all([
    cli(['note', id, 'CI is red', '--id', 'ci']),
    cli(['note', id, '-', '--id', 'ci'], { input: 'CI is red\n' }),
  ])
  expect(twice.map(({ exitCode }) => exitCode)).toEqual([0, 0])
  expect(twice.map(({ stderr }) => stderr).join('')).toMatch(/^The session has had a note with this id.*\.$/)
  await expectOneLine(cli(['note', 'nobody', 'Hello']), 2, 'There is no session nobody.')
  expect((await cli(['show', id])).stdout).toMatch(/One\.\n\n\[your note\] CI is red$/)

  await cli(['run', '--session', id, 'Second'])
  expect(model.lastHeard()).toBe('Background from the user, which needs no reply:\nCI is red\n\nSecond')
})

test('run fires no reminder, and the app fires one that it has missed', async () => {
  const { cli, endpoint, openApp } = await openBench()
  const model = endpoint.script('First', call('remind', { text: 'Look', when: 'in 1m' }), { text: 'Set.' })
  endpoint.script('Other', { text: 'Done.' })
  await cli(['run', 'First'])
  const app = openApp()
  const [session] = app.fleet.sessions()
  session?.log.record({ type: 'reminder-moved', id: 1, since: 0, dueAt: 60_000 })
  await app.close()

  await cli(['run', 'Other'])
  expect(model.requests).toHaveLength(2)
  model.add({ text: 'Looked.' })
  const { fleet } = openApp()
  await until(fleet, () => model.requests.length === 3)
  expect(model.lastHeard()).toBe('The reminder that you set is due: Look')
})
