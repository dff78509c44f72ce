import { expect, test } from 'vitest'
import { call } from '../../support/scripted-endpoint.ts'
import { openBench } from './bench.ts'

const touch = (name: string) => call('shell', { command: `touch ${name}` })

test('the command line says once that the sandbox is on, and ends with its task', async () => {
  const bench = await openBench()
  bench.endpoint.script('Touch', touch('a'), touch('../b'), { text: 'Done.' })
  const { exitCode, stderr } = await bench.cli(['run', 'Touch'])
  expect(exitCode).toBe(0)
  expect(stderr).toMatch(/\nThe sandbox is on\.\n▸ shell touch a \(exit 0\)\n▸ .*sandbox: write blocked\)$/)
})

test('with no sandbox and no terminal, the command line says once why commands are refused', async () => {
  const bench = await openBench()
  bench.endpoint.script('Touch', touch('a'), touch('b'), { text: 'Done.' })
  const { stderr } = await bench.cli(['run', 'Touch'], { env: { FLOTILLA_BWRAP: '/no/bwrap' } })
  expect(stderr).toMatch(
    /model\nThere is no sandbox\. .*\/no\/bwrap.*\n▸ .*nobody to ask.*\n▸ .*nobody to ask.*$/,
  )
})
