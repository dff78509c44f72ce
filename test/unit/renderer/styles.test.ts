import { globSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { root } from '../../../build/setup/paths.ts'

// Chromium has one invalidation set for every :has() rule. On one of these, each key and each streamed word
// restyles whatever any such rule could match in the whole window.
const ON_A_FRAME =
  /(?:^|[\s,>])(?:html|body|:root|#root|\.app|\.main|\.session|\.session-centre)(?:\[.*?\])*:has\(/

test('no :has() is anchored on an element that holds both the transcript and the composer', () => {
  const sheets = globSync('renderer/**/*.css', { cwd: root })
  const lines = sheets.flatMap((sheet) => readFileSync(join(root, sheet), 'utf8').split('\n'))
  expect(lines.some((line) => line.includes(':has('))).toBe(true)
  expect(lines.filter((line) => ON_A_FRAME.test(line))).toEqual([])
})
