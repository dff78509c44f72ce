import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { jpegWithExif, png, pngClaiming } from '../../support/image-files.ts'
import { expectOneLine, OWNERS, openBench } from './bench.ts'

test.for(OWNERS)('--image attaches each file, and a bad one leaves no session: %s', async (owner) => {
  const bench = await openBench(owner)
  const files = { 'a b.png': png(), 'photo.jpg': jpegWithExif(6), 'bomb.png': pngClaiming(30_000, 30_000) }
  for (const [name, bytes] of Object.entries(files)) writeFileSync(join(bench.project, name), bytes)
  const model = bench.endpoint.script('Look', { text: 'Four colours.' })

  await expectOneLine(
    bench.cli(['run', '--image', 'bomb.png', 'Look']),
    2,
    'bomb.png is 30,000 × 30,000 pixels.',
  )
  const run = await bench.cli(['run', '--image', 'a b.png', '--image', 'photo.jpg', 'Look'])
  expect(run).toMatchObject({ exitCode: 0, stdout: 'Four colours.' })
  expect(JSON.stringify(model.requests).match(/data:image\/\w+/g)).toEqual([
    'data:image/png',
    'data:image/jpeg',
  ])

  const sessions = await bench.sessions()
  expect(sessions).toHaveLength(1)
  const shown = await bench.cli(['show', sessions[0]?.id ?? ''])
  expect(shown.stdout).toContain('> Look\n[attached: a b.png (96 × 64)]\n[attached: photo.jpg (96 × 64)]')
})
