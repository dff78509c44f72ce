import { copyFileSync, readdirSync, readFileSync, truncateSync, writeFileSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { describe, expect, test, vi } from 'vitest'
import { listStateFiles } from '../../../main/engine/local/state/files.ts'
import { editPrompt } from '../../../main/fleet/branching.ts'
import type { Session } from '../../../main/fleet/session.ts'
import { assets } from '../../support/assets.ts'
import { eventsOf, messagesOf, settled, until } from '../../support/follow.ts'
import { localCore } from '../../support/local-core.ts'

const usages = (session: Session) => eventsOf(session, 'turn-ended').flatMap(({ usage }) => usage ?? [])
const evaluated = (session: Session) => usages(session).map(({ input, cached }) => input - (cached ?? 0))
/** For each turn after the first, the tokens of the turn before that were evaluated again. */
const reread = (session: Session) =>
  usages(session)
    .slice(1)
    .map(
      ({ cached }, index) =>
        (usages(session)[index]?.input ?? 0) + (usages(session)[index]?.output ?? 0) - (cached ?? 0),
    )
const filesOf = (dataDir: string) => listStateFiles(join(dataDir, 'states'))
/** A short prompt with its joins. */
const TAIL = 25

describe.each([
  [
    'hybrid',
    () => assets.hybridTiny,
    '<function=delegate>\n<parameter=task>\nChild\n</parameter>\n<parameter=fork>\ntrue\n</parameter>\n</function>',
  ],
  ['dense', () => assets.denseTiny, '{"name": "delegate", "arguments": {"task": "Child", "fork": true}}'],
])('on a %s model', (_kind, model, forkCall) => {
  const ANSWERS = Array(8).fill('Very well, it is done.')
  function open(prompts: string[], settings = {}, scripts = {}) {
    const app = localCore({
      settings: { model: model(), context: 16_384, slots: 2, thinking: false, ...settings },
      scripts: { ...Object.fromEntries(prompts.map((prompt) => [prompt, ANSWERS])), ...scripts },
    })
    const say = async (id: string, text: string) => {
      app.fleet.get(id).tasks.send(text)
      expect(await settled(app.fleet, app.fleet.get(id))).toEqual({ outcome: 'completed' })
      return app.fleet.get(id)
    }
    const begin = async (text: string) => {
      const session = app.start(text)
      expect(await settled(app.fleet, session)).toEqual({ outcome: 'completed' })
      return session
    }
    return { app, say, begin }
  }

  test('with 8k of history only the new tail is evaluated: at once, after midnight, and after a restart', async () => {
    const long = 'The quick brown fox jumps over the lazy dog. '.repeat(800)
    const { app, say, begin } = open([long])
    const { id } = await begin(long)
    await say(id, 'continue')
    const now = Date.now()
    const clock = vi.spyOn(Date, 'now').mockReturnValue(now + 86_400_000)
    await app.restart()
    const session = await say(id, 'continue').finally(() => clock.mockRestore())
    expect(usages(session)[0]?.input).toBeGreaterThan(8000)
    expect(reread(session)).toEqual([0, 0])
    expect(Math.max(...evaluated(session).slice(1))).toBeLessThan(TAIL)
  })

  test('three sessions take turns on two slots with nothing read twice, and the opening is evaluated once', async () => {
    const { app, say } = open(['A', 'B', 'C'])
    const sessions = ['A', 'B', 'C'].map((text) => app.start(text))
    await until(app.fleet, () => !app.fleet.working)
    for (const round of ['two', 'three']) for (const { id } of sessions) await say(id, round)
    expect(sessions.map(reread)).toEqual(Array(3).fill([0, 0]))
    expect(sessions.filter((session) => (evaluated(session)[0] ?? 0) > TAIL)).toHaveLength(1)
  })

  test('nothing is read again after a restart with other slots and flash attention', async () => {
    const { app, begin } = open(['A'])
    const { id } = await begin('A')
    await app.restart()
    const settings = { slots: 1, flash_attention: 'on' } as const
    const old = app.fleet.get(id)
    old.tasks.send('More', { settings })
    expect(await settled(app.fleet, old)).toEqual({ outcome: 'completed' })
    expect(reread(old)).toEqual([0])
    expect(app.core.engines.inMemory()).toMatchObject([
      { loaded: { slots: 1, flashAttention: { used: 'on' } } },
    ])
  })

  test('a retry, an edit and a fork go back no further than they must', async () => {
    const { app, say, begin } = open(['A'])
    const session = await begin('A')
    await say(session.id, 'two')
    await say(session.id, 'three')
    await editPrompt(session, null, null)
    await settled(app.fleet, session)
    await editPrompt(session, messagesOf(session, 'user')[1]?.id ?? '', 'other words')
    await settled(app.fleet, session)
    const fork = await say(app.fleet.fork(session.id).id, 'in the fork')
    expect(Math.max(...evaluated(session).slice(1), ...evaluated(fork))).toBeLessThan(TAIL)
  })

  test("a forked child starts from its parent's state", async () => {
    const prompt = `Root. ${'Background. '.repeat(100)}`
    const { begin } = open([], {}, { [prompt]: [`<tool_call>\n${forkCall}\n</tool_call>`, ...ANSWERS] })
    const root = await begin(prompt)
    const [first] = usages(root)
    expect(usages(root.children.sessions[0] as Session)[0]?.cached).toBeGreaterThanOrEqual(
      (first?.input ?? 0) + (first?.output ?? 0),
    )
  })

  test('a damaged, cut-off or foreign file costs a re-read and nothing else', async () => {
    const { app, say, begin } = open(['A'])
    const { id } = await begin('A')
    const faults: ((path: string) => void)[] = [
      (path) => writeFileSync(path, readFileSync(path).fill(0xff, 20_000, 20_100)),
      (path) => truncateSync(path, 10_000),
      (path) => truncateSync(path, 5),
      (path) => copyFileSync(assets.denseTiny, path),
    ]
    for (const damage of faults) {
      await app.restart()
      for (const { path } of filesOf(app.dataDir)) damage(path)
      expect(usages(await say(id, 'again')).at(-1)?.cached).toBe(0)
    }
    expect(app.workers).toHaveLength(1 + faults.length)
  })

  test("an erased session's state goes with it, also while its model is loaded", async () => {
    const { app, begin } = open(['A', 'B', 'C'], { slots: 1 })
    const { session: scratch } = app.fleet.start({
      project: app.project,
      mode: 'auto',
      scratch: true,
      text: 'A',
    })
    await settled(app.fleet, scratch)
    const kept = await begin('B')
    scratch.tasks.send('More')
    await settled(app.fleet, scratch)
    expect(filesOf(app.dataDir).map(({ owner }) => owner)).toContain(scratch.id)
    await app.fleet.delete(scratch.id)
    await app.restart()
    expect(new Set(filesOf(app.dataDir).map(({ owner }) => owner))).toEqual(new Set(['', kept.id]))
  })

  test('typing warms a new session and an old one, so their prompts find only themselves to read', async () => {
    const { app, begin } = open(['A'])
    await app.fleet.typingIn(null)
    const { id } = await begin('A')
    expect(evaluated(app.fleet.get(id))[0]).toBeLessThan(TAIL)

    await app.restart()
    for (const { path } of filesOf(app.dataDir)) truncateSync(path, 0)
    await app.fleet.typingIn(id)
    app.fleet.get(id).tasks.send('More')
    await settled(app.fleet, app.fleet.get(id))
    expect(reread(app.fleet.get(id))).toEqual([0])
  })

  test('one session overflows while two others stream, and only that one fails', async () => {
    const streams = { A: ['aaaa '.repeat(80)], B: ['bbbb '.repeat(80)] }
    const { app } = open([], { context: 2048, slots: 3 }, streams)
    const sessions = [app.start('A'), app.start('B')]
    await until(app.fleet, () => sessions.every(({ progress }) => progress?.phase === 'generating'))
    sessions.push(app.start('word '.repeat(2000)))
    await until(app.fleet, () => !app.fleet.working)
    expect(sessions.map(({ log }) => log.state.task?.outcome?.outcome)).toEqual([
      'completed',
      'completed',
      'failed',
    ])
  })
})

test('saved state stays under its cap, least recently used first out, and each model has its own folder', async () => {
  const scripts = Object.fromEntries(['A', 'B', 'C', 'D'].map((text) => [text, ['Done.']]))
  const app = localCore({
    settings: { model: assets.denseTiny, context: 2048, slots: 1, thinking: false },
    scripts,
  })
  const run = async (text: string, settings = {}) => {
    const { session } = app.fleet.start({ project: app.project, mode: 'auto', text, settings })
    await settled(app.fleet, session)
    await app.restart()
    return session.id
  }
  const first = await run('A')
  const cap = 3.5 * Math.max(...filesOf(app.dataDir).map(({ bytes }) => bytes))
  const later = [await run('B', { saved_state_gb: cap / 1e9 }), await run('C', { saved_state_gb: cap / 1e9 })]
  expect(
    filesOf(app.dataDir)
      .map(({ owner }) => owner)
      .sort(),
  ).toEqual(['', ...later].sort())
  expect(filesOf(app.dataDir).map(({ owner }) => owner)).not.toContain(first)

  await run('D', { model: assets.hybridTiny })
  const folders = new Set(filesOf(app.dataDir).map(({ path }) => basename(dirname(path))))
  expect([...folders].sort()).toEqual(readdirSync(join(app.dataDir, 'states')).sort())
  expect(folders.size).toBe(2)
})
