import fc from 'fast-check'
import { expect, test } from 'vitest'
import { logDigest } from '../../../main/diagnostics/log.ts'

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
