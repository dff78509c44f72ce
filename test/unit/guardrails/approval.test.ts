import { existsSync, rmSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import type { JsonObject } from '../../../shared/messages.ts'
import { type Bench, createBench } from '../tools/bench.ts'

const EDIT = { path: 'f', old: 'soup: onion', new: 'soup: leek' }

/** The user allows the call, after `meanwhile` has happened. */
function menu(meanwhile: (bench: Bench) => void = () => {}): Bench {
  const bench = createBench('ask')
  bench.put('f', 'soup: onion\nmain: fish\n')
  bench.answer = () => {
    meanwhile(bench)
    return { kind: 'allow' }
  }
  return bench
}

test('an approval shows the diff before anything is written, and the tool starts after it', async () => {
  let whileOpen = ''
  const bench = menu((open) => {
    whileOpen = open.get('f')
  })
  const { diff } = await bench.run('edit', EDIT)
  expect(whileOpen).toContain('onion')
  expect(bench.asks).toEqual([
    {
      kind: 'approval',
      tool: 'edit',
      action: 'edit f',
      why: expect.any(String),
      path: 'f',
      diff,
      grant: { kind: 'edits' },
    },
  ])
  expect(bench.events).toEqual(['ask', 'started'])
})

test('an approval shows the whole command', async () => {
  const bench = createBench('ask')
  bench.answer = () => ({ kind: 'refuse' })
  const command = `touch made\necho ${'x'.repeat(200)}`
  await bench.run('shell', { command })
  expect(bench.asks).toMatchObject([{ command, action: expect.stringMatching(/^run touch made echo x+…$/) }])
  expect(existsSync(join(bench.project, 'made'))).toBe(false)
})

test('denied, refused, refused with a reason and stopped all differ, and none acts', async () => {
  const bench = menu()
  const results = []
  for (const answer of [{ kind: 'refuse' }, { kind: 'refuse', reason: 'I like onion' }, null] as const) {
    bench.answer = () => answer
    results.push(await bench.run('edit', EDIT))
  }
  bench.mode = 'plan'
  results.push(await bench.run('edit', EDIT))
  expect(results.map(({ status, text }) => `${status}: ${text}`)).toEqual([
    'refused: The user refused this call, so it did not run.',
    'refused: The user refused this call, so it did not run. Reason: I like onion',
    'cancelled: The task was stopped before this call ran.',
    'denied: Denied. The session is in plan mode, which changes no files.',
  ])
  expect(bench.events).not.toContain('started')
  expect(bench.get('f')).toContain('onion')
})

test('a change elsewhere in the file while the approval is open is kept, beside the edit', async () => {
  const bench = menu((open) => open.put('f', 'drink: tea\nsoup: onion\nmain: pie\n'))
  expect((await bench.run('edit', EDIT)).status).toBe('ok')
  expect(bench.get('f')).toBe('drink: tea\nsoup: leek\nmain: pie\n')
})

test.for<[string, JsonObject, string]>([
  ['edit', EDIT, 'soup: pea\n'],
  ['edit', EDIT, 'soup: onion and cheese\nmain: fish\n'],
  ['edit', { ...EDIT, all: true }, 'soup: onion\nsoup: onion\n'],
  ['write', { path: 'f', content: 'soup: leek\nmain: fish\n' }, 'soup: onion\nmain: pie\n'],
  ['write', { path: 'fresh', content: 'mine' }, 'theirs'],
])('%s %j is not applied once the file has become %j', async ([name, args, theirs]) => {
  const path = String(args.path)
  const bench = menu((open) => open.put(path, theirs))
  expect(await bench.run(name, args)).toMatchObject({
    status: 'error',
    text: `${path} changed while the approval was open. Nothing was written.`,
  })
  expect(bench.get(path)).toBe(theirs)
})

test('an approved file that has become a link is not followed', async () => {
  const bench = menu((open) => {
    rmSync(join(open.project, 'f'))
    symlinkSync(open.put('../other', 'soup: onion\nmain: fish\n'), join(open.project, 'f'))
  })
  expect((await bench.run('edit', EDIT)).status).toBe('error')
  expect(bench.get('../other')).toContain('onion')
})

test('a switch to plan mode while the approval is open still denies', async () => {
  const bench = menu((open) => {
    open.mode = 'plan'
  })
  expect((await bench.run('edit', EDIT)).status).toBe('denied')
})
