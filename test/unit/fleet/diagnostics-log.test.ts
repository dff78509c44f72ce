import fc from 'fast-check'
import { expect, test } from 'vitest'
import { traceOfError, withoutConversation } from '../../../main/base/log-text.ts'
import { logDigest } from '../../../main/diagnostics/log.ts'
import { settled } from '../../support/follow.ts'
import { scriptedFleet } from '../../support/scripted-fleet.ts'

const HEAD = '[2027-01-04 14:00:00.123] [error]'

test("a log's entry keeps its time, its known words and its places in the app's code", () => {
  const log = [
    `${HEAD} Unhandled rejection TypeError: ENOSPC while writing /home/anna/plans.txt`,
    '    at save (file:///opt/anna/app.asar/out/main/index.js:120:7)',
    '    at plan (file:///home/anna/plans.js:1:1)',
    `${HEAD} The server said: hello`,
  ].join('\r\n')
  expect(logDigest(log, ['index.js'])).toEqual([
    '2027-01-04 14:00:00.123 error: Unhandled · TypeError · ENOSPC at index.js:120:7',
    '2027-01-04 14:00:00.123 error: (text left out)',
  ])
})

test('a task that fails leaves in the log its sort, its causes and their places, and none of their words', async () => {
  const bench = scriptedFleet()
  const lines: string[] = []
  bench.fleet.host.log = (text) => lines.push(text)
  const cause = Object.assign(new Error('secret'), { code: 'SQLITE_CONSTRAINT_UNIQUE' })
  bench.engine.reply = () => {
    throw new TypeError('secret is not a function', { cause })
  }
  await settled(bench.fleet, bench.start('secret'))
  const log = lines.join('')
  expect(log).toMatch(/^A task failed: TypeError \(is not a function\)\n +at .*diagnostics-log\.test/)
  expect(log).toMatch(/\ncaused by Error SQLITE_CONSTRAINT_UNIQUE\n +at /)
  expect(log).not.toContain('secret')
  expect(logDigest(`${HEAD} ${log}`, [])).toEqual([
    '2027-01-04 14:00:00.123 error: A task failed · is not a function · TypeError · SQLITE_CONSTRAINT',
  ])
})

test('an error that is its own cause is traced a few times only', () => {
  const error = new Error('secret')
  error.cause = error
  expect(traceOfError(error).match(/^caused by/gm)).toHaveLength(3)
})

test("of a line of the engine's that may quote a prompt, the log keeps what names a fault", () => {
  expect(withoutConversation('secret\n  what():  secret: ErrorDeviceLost\n')).toBe('ErrorDeviceLost')
})

test('no word of an entry gets through, even one dressed as a level, a code, an error or a frame', () => {
  const pieces = fc.constantFrom(
    ...[HEAD, '\n', ' ', ':', '[', ']', 'secret', 'SECRET', 'E', 'SIG', 'SQLITE_', 'Error', 'engine:'],
    ...['\n    at ', '/', '.js:1:2', 'index', '(', ')', 'The renderer ended: ', `\n${HEAD.slice(0, 27)}`],
  )
  fc.assert(
    fc.property(fc.array(pieces, { maxLength: 40, size: 'max' }), (parts) => {
      expect(logDigest(`${HEAD} ${parts.join('')}`, ['index.js']).join()).not.toMatch(/secret/i)
    }),
    { seed: 10, numRuns: 2_000 },
  )
})
