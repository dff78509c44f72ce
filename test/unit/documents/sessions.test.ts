import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { docx, paragraph } from '../../support/documents.ts'
import { messagesOf, settled } from '../../support/follow.ts'
import { calling } from '../../support/scripted-engine.ts'
import { scriptedFleet } from '../../support/scripted-fleet.ts'

test('the model and the user are told how long the rest takes at the measured speed', async () => {
  const bench = scriptedFleet([{ text: 'Hello.' }, calling('read', { path: 'long.docx' }), { text: 'Read.' }])
  writeFileSync(join(bench.project, 'long.docx'), docx(paragraph('The tenant pays the rent').repeat(5000)))
  await settled(bench.fleet, bench.start('Hello'))
  bench.db.exec('UPDATE calls SET input = 1100, cached = 100, first_token_ms = 100000')
  const session = bench.start('Read it')
  await settled(bench.fleet, session)

  const [result] = messagesOf(session, 'tool')
  const [, tokens, minutes] = /about (\d+) tokens, which take about (\d+) min/.exec(result?.text ?? '') ?? []
  expect(Number(minutes) / (Number(tokens) / 10 / 60)).toBeCloseTo(1, 1)
  expect(result?.summary).toBe(`page 1 of 1 · about ${minutes} min more`)
})
