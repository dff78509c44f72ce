import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { assets } from '../../support/assets.ts'
import { jsonLines, npmCli } from '../../support/cli.ts'
import { makeFolders, writeConfig } from '../../support/folders.ts'

test('with no window, a real model chooses a call that changes a file, and the session can be shown', async () => {
  const { project, dataDir, remove } = makeFolders({ 'greet.py': 'print("Hello, Ada")\n' })
  onTestFinished(remove)
  // Fewer tools make a short opening. The packaged app's test has them all.
  writeConfig(dataDir, { kinds: { editor: { tools: ['read', 'search', 'edit'] } } })
  const options = { cwd: project, env: { FLOTILLA_DATA_DIR: dataDir, DISPLAY: '' } }
  const flags = ['--kind', 'editor', '--context', '2048', '--temperature', '0', '--max-turns', '1', '--json']
  const run = await npmCli(
    ['run', '--model', assets.smol17b, ...flags, 'In greet.py, change Hello to Welcome.'],
    options,
  )

  expect(readFileSync(join(project, 'greet.py'), 'utf8')).toBe('print("Welcome, Ada")\n')
  const result = jsonLines(run.stdout).at(-1)
  expect(result).toMatchObject({
    type: 'result',
    outcome: 'stopped',
    stopped_by: 'max_turns',
    usage: { cached: 0 },
  })
  expect(run.exitCode).toBe(3)
  const shown = await npmCli(['show', result.session], options)
  expect(shown.stdout).toContain('+print("Welcome, Ada")')
})
