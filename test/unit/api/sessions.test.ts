import fc from 'fast-check'
import { expect, test } from 'vitest'
import { CallIndex, INDEX_LIMITS } from '../../../main/api/call-index.ts'
import { historyOf } from '../../../main/api/history.ts'
import { STAND_ALONE } from '../../../main/api/sessions.ts'
import { Attention } from '../../../main/fleet/attention.ts'
import { editPrompt, freshStart } from '../../../main/fleet/branching.ts'
import { setReminder } from '../../../main/fleet/reminders.ts'
import { addNote } from '../../../main/fleet/user-notes.ts'
import type { ApiCall } from '../../../main/store/api-records.ts'
import { applyToCalls, NO_CALLS } from '../../../shared/calls.ts'
import { calling } from '../../support/scripted-engine.ts'
import { apiBench, assistant, user } from './bench.ts'

const FIRST = [user('One')]
const SECOND = [...FIRST, assistant('Fine.'), user('Two')]

test('the index agrees with a plain model of its rules after any calls and reads', () => {
  const limits = { sessions: 3, calls: 2, prompts: 4 }
  const name = fc.constantFrom('a', 'b', 'c', 'd')
  const words = fc.array(fc.constantFrom('x', 'y', 'xy'), { minLength: 1, maxLength: 3 })
  const action = fc.oneof(fc.record({ read: name }), fc.record({ id: fc.option(name, { freq: 2 }), words }))
  const property = fc.property(fc.array(action, { maxLength: 40, size: 'max' }), (actions) => {
    const index = new CallIndex(limits)
    let model: { id: string; source: string; steps: number[] }[] = []
    const prompts: { words: string[]; session: (typeof model)[number] }[] = []
    const touch = (session: (typeof model)[number]): void => {
      model = [session, ...model.filter((other) => other !== session)].slice(0, limits.sessions)
    }
    for (const [step, act] of actions.entries()) {
      if ('read' in act) {
        const known = model.find(({ id }) => id === act.read)
        if (known) touch(known)
        expect(index.read(act.read).source).toBe(known?.source ?? null)
      } else {
        const prefix = prompts
          .slice(-limits.prompts)
          .findLast(
            (old) => model.includes(old.session) && old.words.every((word, at) => word === act.words[at]),
          )
        const id = act.id ?? prefix?.session.id ?? `auto-${step}`
        const source = act.id ? 'explicit' : 'inferred'
        const session = model.find((other) => other.id === id) ?? { id, source, steps: [] }
        session.steps = [...session.steps, step].slice(-limits.calls)
        prompts.push({ words: act.words, session })
        touch(session)
        const { prefixes } = historyOf(act.words.map(user))
        const name = act.id ?? index.infer(prefixes) ?? `auto-${step}`
        index.add({ name, source }, prefixes.at(-1) ?? '', { step } as ApiCall)
      }
      const held = index
        .list()
        .map(({ session_id: id, source, calls }) => ({ id, source, steps: calls.map((call) => call.step) }))
      expect(held).toEqual(model)
    }
  })
  fc.assert(property, { seed: 8, numRuns: 200 })
  expect(INDEX_LIMITS).toEqual({ sessions: 256, calls: 64, prompts: 64 })
})

test('an explicit id wins and is remembered, a prefix joins, and a similar prompt does not', async () => {
  const { chat, read, list, restart, bench } = await apiBench([], { infer: true })
  const auto = (await chat(FIRST)) ?? ''
  expect(auto).toMatch(/^auto-/)
  expect([await chat(SECOND), await chat(FIRST)]).toEqual([auto, auto])
  expect(await chat([user('One.')])).not.toBe(auto)
  expect(await chat([{ role: 'system', content: 'Other.' }, ...SECOND])).not.toBe(auto)
  expect([await chat(SECOND, '../my id'), await chat(SECOND)]).toEqual(['../my id', '../my id'])
  await chat([user('Else')], auto)
  const before = await list()
  expect(before[0]).toMatchObject({
    session_id: auto,
    source: 'inferred',
    calls: [0, 1, 2, 3].map((step) => ({ step, cached_tokens: 60 })),
  })
  expect(before[0]?.calls[0]?.recorded_at).toMatch(/^\d{4}-\d\d-\d\dT[\d:]{8}\.\d{3}Z$/)
  expect(await read('unknown')).toEqual({ session_id: 'unknown', source: null, calls: [] })
  await restart()
  expect(await list()).toEqual(before)
  expect(await chat([...SECOND, assistant('Fine.'), user('Three')])).toBe('../my id')
  expect(await read('../my id')).toMatchObject({
    source: 'explicit',
    calls: [{ step: 0 }, { step: 1 }, { step: 2 }],
  })
  expect(bench.fleet.rows()).toHaveLength(4)
})

test('a call is on disk before the model is called, and calls of one session take turns', async () => {
  const { chat, bench, count, read } = await apiBench()
  const recorded: number[] = []
  bench.engine.reply = () => {
    recorded.push(count('calls'))
    return { text: 'Fine.', hold: new Promise(setImmediate) }
  }
  await Promise.all([chat(FIRST, 'mine'), chat(SECOND, 'mine'), chat([user('Else')], 'mine')])
  expect([recorded, (await read('mine')).calls.length, bench.fleet.rows().length]).toEqual([[1, 2, 3], 3, 1])
})

test('a history finds its stored reply without the thought, however the call is written out', async () => {
  const first = { thought: 'Hmm.', ...calling('find', { b: 'é', a: 1 }) }
  const { chat, bench, list } = await apiBench([first])
  expect(await chat(FIRST)).toBeNull()
  const call = { id: 'other', function: { name: 'find', arguments: '{ "a": 1.0, "b": "\\u00e9" }' } }
  await chat([
    { role: 'user', content: [{ type: 'text', text: 'One' }] },
    { role: 'assistant', content: null, tool_calls: [call] },
    { role: 'tool', tool_call_id: 'other', content: 'Found.' },
  ])
  const [asked, continued] = bench.engine.requests
  expect(continued).toMatchObject({
    key: asked?.key,
    frame: asked?.frame,
    messages: [asked?.messages[0], { id: asked?.replyId, thought: 'Hmm.' }, {}],
  })
  expect([await list(), bench.fleet.rows(), bench.store.sessions(), bench.store.search('Found')]).toEqual([
    [],
    [],
    [],
    [],
  ])
})

test('the transcript follows the client through a retry, an edit and a new conversation', async () => {
  const { chat, bench, transcript } = await apiBench([{ text: 'Fine.' }, { thought: 'Hmm.', text: 'Bad.' }])
  for (const messages of [FIRST, SECOND, SECOND]) await chat(messages, 'mine')
  const id = bench.fleet.rows()[0]?.id ?? ''
  expect(transcript(id)).toEqual(['One', 'Fine.', 'Two', 'Fine.'])
  await chat(SECOND.with(-1, user('Three')), 'mine')
  await chat([user('Else')], 'mine')
  expect(transcript(id)).toEqual(['One', 'Fine.', 'Three', 'Fine.', 'fresh-start', 'Else', 'Fine.'])
})

test('its row earns no mark or notice, and takes no prompt by any route', async () => {
  const { chat, bench } = await apiBench([{ error: new Error('Broken.') }])
  const notices: unknown[] = []
  new Attention(
    bench.fleet,
    () => undefined,
    (notice) => notices.push(notice),
  )
  await expect(chat(FIRST, 'mine')).rejects.toThrow('Broken.')
  await chat(FIRST, 'mine')
  expect([bench.fleet.rows(), notices]).toMatchObject([[{ mark: 'idle', title: 'mine' }], []])
  const session = bench.fleet.get(bench.fleet.rows()[0]?.id ?? '')
  const routes = [
    () => session.tasks.send('Go on'),
    () => session.tasks.compact(),
    () => addNote(session, 'Note'),
    () => setReminder(session, 'user', 'Later', { type: 'every', minutes: 60 }),
    () => bench.fleet.fork(session.id),
    () => editPrompt(session, null, null),
    () => freshStart(session),
  ]
  for (const route of routes) await expect(async () => route()).rejects.toThrow('read-only')
  expect(bench.store.recentPrompts(null)).toEqual([])
})

test('a deleted session leaves the index, and an undo brings it back', async () => {
  const { chat, bench, list, restart, count } = await apiBench([], { infer: true })
  const id = (await chat(FIRST)) ?? ''
  await bench.fleet.delete(id)
  expect(await list()).toEqual([])
  bench.fleet.restore(id)
  expect(await chat(SECOND)).toBe(id)
  await bench.fleet.delete(id)
  await restart()
  expect(['events', 'messages', 'calls'].map(count)).toEqual([0, 0, 0])
})

test('an undo keeps a session whose id has been used again', async () => {
  const { chat, bench, restart, read } = await apiBench()
  const ids = () => bench.fleet.rows().map(({ id }) => id)
  await chat(FIRST, 'mine')
  const [old = ''] = ids()
  await bench.fleet.delete(old)
  await chat([user('Else')], 'mine')
  const both = [old, ...ids()]
  bench.fleet.restore(old)
  await restart()
  await chat([user('More')], 'mine')
  expect([ids(), (await read('mine')).calls.length]).toEqual([both, 2])
})

test('the state of a stand-alone call is folded again when its version is old', async () => {
  const { chat, bench } = await apiBench()
  await chat(FIRST)
  const before = bench.store.standAlone()
  bench.db.exec("UPDATE sessions SET state_version = 0, state = json_remove(state, '$.headId')")
  expect([before.length, bench.store.standAlone()]).toEqual([1, before])
})

test('the session that the index forgets loses its row and its log, but never to its own undo', async () => {
  const { chat, read, bench, count } = await apiBench()
  for (let number = 0; number < INDEX_LIMITS.sessions; number++) await chat(FIRST, `s${number}`)
  await read('s0')
  await chat(FIRST, 'last')
  expect(bench.fleet.rows().slice(0, 2)).toMatchObject([{ title: 's0' }, { title: 's2' }])
  expect([(await read('s1')).calls, count('sessions')]).toEqual([[], INDEX_LIMITS.sessions])
  const oldest = bench.fleet.rows()[0]?.id ?? ''
  await bench.fleet.delete(oldest)
  await chat(FIRST, 'in its place')
  bench.fleet.restore(oldest)
  expect(bench.fleet.rows().slice(0, 2)).toMatchObject([{ title: 's0' }, { title: 's3' }])
})

test('old calls and stand-alone calls do not pile up, and steps are never reused', async () => {
  const { chat, read, bench, count, transcript } = await apiBench()
  const sizes: number[][] = []
  for (let step = 0; step < 70; step++) {
    await chat(step < 2 ? [user(`Other ${step}`)] : SECOND.with(-1, user(`Try ${step}`)), 'mine')
    sizes.push(['events', 'messages', 'frames', 'calls', 'passages'].map(count))
  }
  expect(sizes.at(-1)).toEqual(sizes.at(-2))
  const id = bench.fleet.rows()[0]?.id ?? ''
  const steps = Array.from({ length: 64 }, (_, index) => index + 6)
  expect((await read('mine')).calls.map(({ step }) => step)).toEqual(steps)
  expect(
    bench.store
      .events(id)
      .reduce(applyToCalls, NO_CALLS)
      .records.map(({ step }) => step),
  ).toEqual(steps)
  expect(transcript(id)).toEqual(['One', 'Fine.', 'Try 69', 'Fine.'])
  for (let number = 0; number <= STAND_ALONE.most; number++) await chat([user(`Alone ${number}`)])
  expect(count('sessions')).toBe(1 + STAND_ALONE.kept)
})
