import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { assets } from '../../support/assets.ts'
import { eventsOf, settled } from '../../support/follow.ts'
import { localCore } from '../../support/local-core.ts'
import { sessionTokens } from '../../support/session-tokens.ts'
import { briefingBench, LONG_INSTRUCTIONS, skillFile } from '../../unit/extensions/briefing-bench.ts'

test('two projects with different instructions share the evaluated opening, and 35 KB of them stay small', async () => {
  const app = localCore({
    settings: {
      model: assets.hybridTiny,
      profile: 'qwen-xml',
      context: 4096,
      slots: 1,
      max_turns: 1,
      max_output: 16,
      thinking: false,
    },
    files: { 'AGENTS.md': 'Use tabs.' },
  })
  const first = app.start('hello')
  await settled(app.fleet, first)
  const project = join(app.root, 'other')
  mkdirSync(project)
  writeFileSync(join(project, 'AGENTS.md'), LONG_INSTRUCTIONS)
  const { session: second } = app.fleet.start({ project, mode: 'auto', text: 'hello' })
  await settled(app.fleet, second)

  const { opening } = sessionTokens(app.dataDir, first)
  expect(sessionTokens(app.dataDir, second).opening).toEqual(opening)
  expect(eventsOf(second, 'turn-ended')[0]?.usage?.cached).toBeGreaterThanOrEqual(opening.length)
  const cost = eventsOf(second, 'context-measured')[0]?.parts.instructions
  expect(cost).toBeGreaterThan(400)
  expect(cost).toBeLessThan(4096 / 5)
})

test("a sandboxed command reads a skill's files in a hidden folder, but not its secrets or neighbours, and writes none", async () => {
  const bench = briefingBench()
  for (const top of [join(bench.home, '.claude'), bench.dataDir]) {
    const name = top === bench.dataDir ? 'notes' : 'pdf'
    const folder = join(top, 'skills', name)
    bench.put(join(folder, 'SKILL.md'), skillFile(name))
    bench.put(join(folder, 'run.sh'), 'echo it ran')
    for (const path of [join(folder, 'key.pem'), join(top, 'other.txt')]) bench.put(path, 'hunter2')
    const script = `sh "${folder}/run.sh"; cat "${folder}/key.pem" "${top}/other.txt"; touch "${folder}/new" || echo read-only`
    bench.put('use.sh', script)
    const result = await bench.call(await bench.run(), 'shell', { command: 'sh use.sh' })

    expect(result).toMatchObject({ sandbox: { on: true }, text: expect.stringMatching(/it ran.*read-only/s) })
    expect(result?.text).not.toContain('hunter2')
  }
})
