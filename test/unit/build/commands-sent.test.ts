import { globSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { root } from '../../../build/setup/paths.ts'
import { commandSchema } from '../../../shared/commands.ts'

/** To knip, a command is in use as soon as it has a handler. */
test('every command is one that a window sends', () => {
  const window = globSync('renderer/**/*.{ts,tsx}', { cwd: root })
    .map((file) => readFileSync(join(root, file), 'utf8'))
    .join('\n')
  const types = commandSchema.options.map(({ shape }) => shape.type.value)
  expect(types).toContain('prompt.send')
  expect(types.filter((type) => !window.includes(`'${type}'`))).toEqual([])
})
