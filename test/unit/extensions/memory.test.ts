import { mkdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { withheld } from '../../../main/engine/profiles/generic-guidance.ts'
import { deleteMemory, loadMemories, saveMemory } from '../../../main/extensions/memory.ts'
import { chooseMemory } from '../../../main/fleet/briefing.ts'
import { estimateTokens } from '../../../shared/tokens.ts'
import { messagesOf, settled, until } from '../../support/follow.ts'
import { calling } from '../../support/scripted-engine.ts'
import { briefingBench } from './briefing-bench.ts'

function memoryBench() {
  const bench = briefingBench()
  const places = bench.fleet.places(bench.project)
  return Object.assign(bench, {
    places,
    save: (text: string, scope: 'project' | 'user' = 'project') => saveMemory(places, { scope, text }),
    texts: async () => (await loadMemories(places)).map(({ text }) => text),
  })
}

test('a fact that one session remembers is in the index of the next, in its own project alone', async () => {
  const bench = memoryBench()
  await bench.save('Call me Ada.', 'user')
  const text = 'The port is 5433.\nIt is set in compose.yaml.'
  await bench.call(await bench.run(), 'memory', { action: 'remember', text })
  const [entry] = await loadMemories(bench.places)
  expect(readFileSync(entry?.source ?? '', 'utf8')).toBe(`${text}\n`)

  const next = await bench.run()
  expect(bench.given('memory')).toContain(
    '- the-port-is-5433: The port is 5433. […]\n- call-me-ada: Call me Ada.',
  )
  expect(bench.given('memory')).not.toContain('compose')
  expect((await bench.call(next, 'memory', { action: 'recall', text: 'which port' }))?.text).toContain(text)

  const project = join(bench.root, 'other')
  mkdirSync(project)
  await settled(bench.fleet, bench.fleet.start({ project, mode: 'auto', text: 'Hello' }).session)
  expect(bench.given('memory')).toMatch(/:\n- call-me-ada: Call me Ada\.$/)
})

test('no change of memory rewrites the prompt of a session that has begun', async () => {
  const bench = memoryBench()
  const name = await bench.save('Use pnpm.')
  const session = await bench.run()
  await saveMemory(bench.places, { scope: 'project', name, was: 'Use pnpm.', text: 'Use yarn.' })
  await bench.call(session, 'memory', { action: 'remember', text: 'Use tabs.' })
  await deleteMemory(bench.places, 'project', name)
  chooseMemory(session, 'use-tabs', 'preload')
  await bench.send(session, 'Again')

  const { requests } = bench.engine
  for (const [index, { frame, messages }] of requests.slice(1).entries()) {
    expect(frame).toEqual(requests[index]?.frame)
    expect(messages.slice(0, requests[index]?.messages.length)).toEqual(requests[index]?.messages)
  }
  expect(bench.given('memory')).toMatch(/Use pnpm.*Use tabs/s)
})

test('a session preloads and mutes entries, and its fork and children keep to that', async () => {
  const bench = memoryBench()
  const memories = {
    [await bench.save('Release steps\nTag, then push.')]: 'preload',
    [await bench.save('The vault is blue.')]: 'mute',
  } as const
  const { session } = bench.fleet.start({ project: bench.project, mode: 'auto', text: 'Hello', memories })
  await settled(bench.fleet, session)
  const note = bench.given('memory')
  expect(note).toContain('Tag, then push.')

  const fork = bench.fleet.fork(session.id)
  expect((await bench.call(fork, 'memory', { action: 'recall', text: 'vault' }))?.summary).toBe('none')
  expect(bench.given('memory')).toBe(note)
  await bench.call(session, 'delegate', { task: 'Help' })
  expect(bench.engine.heard('Help')[0]?.messages[0]?.text).toBe(note)
  expect(JSON.stringify(bench.engine.requests)).not.toContain('is blue')
})

test('a scratch session and plan mode read memory, and change none', async () => {
  const bench = memoryBench()
  await bench.save('Use pnpm.')
  for (const how of [{ scratch: true, mode: 'unrestricted' }, { mode: 'plan' }] as const) {
    const { session } = bench.fleet.start({ project: bench.project, text: 'Hello', ...how })
    await settled(bench.fleet, session)
    const statuses = []
    for (const [action, text] of [
      ['remember', 'Use tabs.'],
      ['forget', 'use-pnpm'],
      ['recall', 'pnpm'],
    ] as const)
      statuses.push((await bench.call(session, 'memory', { action, text }))?.status)
    expect(statuses).toEqual(['denied', 'denied', 'ok'])
  }
  expect(await bench.texts()).toEqual(['Use pnpm.'])
})

test.for([
  ['ask', false],
  ['auto', true],
] as const)('%s mode asks first when all_projects is %s', async ([mode, all_projects]) => {
  const bench = memoryBench()
  const session = await bench.run('Hello', mode)
  for (const kind of ['refuse', 'allow'] as const) {
    expect(await bench.texts()).toEqual([])
    bench.calls.push(calling('memory', { action: 'remember', text: 'Use tabs.', all_projects }))
    session.tasks.send('Go on')
    await until(bench.fleet, () => session.log.state.ask)
    session.asks.answer(session.log.state.ask?.id ?? '', { kind })
    await settled(bench.fleet, session)
  }
  expect(messagesOf(session, 'tool').map(({ status }) => status)).toEqual(['refused', 'ok'])
  expect(await bench.texts()).toEqual(['Use tabs.'])
})

test('forget takes one entry, and none when its words fit several', async () => {
  const bench = memoryBench()
  await Promise.all([bench.save('Use pnpm.'), bench.save('Use tabs.')])
  const session = await bench.run()
  expect((await bench.call(session, 'memory', { action: 'forget', text: 'use' }))?.status).toBe('error')
  await bench.call(session, 'memory', { action: 'forget', text: 'pnpm' })
  expect(await bench.texts()).toEqual(['Use tabs.'])
})

test('saves at the same time lose nothing, names stay in the folder, and a stale edit is refused', async () => {
  const bench = memoryBench()
  const texts = ['a b c d one', 'a b c d two', 'a b c d one', '../../x', 'NUL', '🙂']
  expect(await Promise.all(texts.map((text) => bench.save(text)))).toEqual([
    'a-b-c-d',
    'a-b-c-d-2',
    'a-b-c-d',
    'x',
    'note-nul',
    'note',
  ])
  await expect(
    saveMemory(bench.places, { scope: 'project', name: 'x', was: 'older', text: 'y' }),
  ).rejects.toThrow('has changed')
  await expect(bench.save(' \n')).rejects.toThrow('needs some text')
  await expect(bench.save('x'.repeat(20_001))).rejects.toThrow('at most 20000')
})

test('a long index keeps to its share of the window, and says how many are left out', async () => {
  const bench = memoryBench()
  for (let index = 0; index < 100; index++)
    bench.put(join(bench.dataDir, `memory/user/fact-${index}.md`), `Fact ${index}.`)
  bench.engine.window = 4096
  await bench.run()
  expect(estimateTokens(bench.given('memory'))).toBeLessThanOrEqual(3072 / 8)
  expect(bench.given('memory')).toMatch(/\[\d+ more are left out to fit the window. The memory tool recalls/)
})

test('a small model is offered memory only when there are entries or the request speaks of it', async () => {
  const bench = memoryBench()
  async function offered(request: string): Promise<boolean> {
    await bench.run(request)
    return !withheld(bench.engine.requests.at(-1)?.messages ?? [], ['memory']).includes('memory')
  }
  expect(await offered('Fix the memory leak.')).toBe(false)
  expect(await offered('Use pnpm, and remember it.')).toBe(true)
  await bench.run('Remember that we use pnpm.')
  const messages = bench.engine.requests.at(-1)?.messages ?? []
  expect(withheld(messages, ['write', 'memory'])).toEqual(['write', 'add', 'answer'])
  await bench.save('Use pnpm.')
  expect(await offered('Fix the memory leak.')).toBe(true)
})
