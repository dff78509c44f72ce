import fc from 'fast-check'
import { expect, test, vi } from 'vitest'
import { callsOf, earlierPage, itemsFrom, openingPush } from '../../../main/fleet/session-view.ts'
import { applyUndo, previewUndo } from '../../../main/fleet/undo.ts'
import { openDatabase } from '../../../main/store/database.ts'
import { applyToCalls, NO_CALLS } from '../../../shared/calls.ts'
import type { SessionEvent } from '../../../shared/events.ts'
import { applyToFacts, NO_FACTS } from '../../../shared/facts.ts'
import type { Message } from '../../../shared/messages.ts'
import { applyToTranscript, type TranscriptItem } from '../../../shared/transcript.ts'
import { addManySessions, LONG, RARE_WORD, SHORT } from '../../support/many-sessions.ts'
import { openScriptedFleet, scriptedFleet } from '../../support/scripted-fleet.ts'

const PLACE = { frameId: 'f', headId: null, bucket: 0, deadlineTold: null, reports: [] }

type Items = readonly TranscriptItem[]

async function fleetOf(sessions: number, messages: number) {
  const bench = scriptedFleet()
  addManySessions(bench.dataDir, bench.root, { sessions, messages })
  await bench.restart()
  return bench
}

/** How many stored values the work parses, and how many passages it tests. */
async function counted(work: () => unknown): Promise<{ parsed: number; tested: number }> {
  const [parse, test] = [vi.spyOn(JSON, 'parse'), vi.spyOn(RegExp.prototype, 'test')]
  await work()
  const counts = { parsed: parse.mock.calls.length, tested: test.mock.calls.length }
  vi.restoreAllMocks()
  return counts
}

test('starting, opening and searching read no more of a session that is five times as long', async () => {
  const work = []
  for (const messages of [300, 1500]) {
    const bench = await fleetOf(5, messages)
    work.push({
      start: (await counted(() => bench.restart())).parsed,
      open: (await counted(() => openingPush(bench.fleet.get(LONG.id)))).parsed,
      items: openingPush(bench.fleet.get(LONG.id)).items.length,
      search: await counted(() => expect(bench.store.search('e t')).toHaveLength(50)),
      indexed: (await counted(() => expect(bench.store.search('export')).toHaveLength(50))).tested,
    })
    expect(bench.store.search(RARE_WORD)).toMatchObject([{ session: LONG.id, role: 'answer' }])
  }
  const [usual, long] = work
  expect(long).toMatchObject({ start: usual?.start, open: usual?.open, items: usual?.items })
  expect(Math.max(long?.search.tested ?? Number.NaN, long?.indexed ?? Number.NaN)).toBeLessThan(200)
})

test('a rewind far back counts its prompts and can be undone, and reads the log only three times', async () => {
  const session = (await fleetOf(2, 300)).fleet.get(LONG.id)
  const whole = (): Items => session.log.events().reduce<Items>(applyToTranscript, [])
  const before = whole()
  const messageId = before.filter(({ kind }) => kind === 'prompt')[2]?.key ?? null
  const choice = { scope: 'both' as const, skip: [], force: [] }
  expect(await previewUndo(session, { kind: 'prompt', messageId })).toMatchObject({ prompts: 28 })
  const reads = vi.spyOn(session.log, 'events')
  const { undoId } = await applyUndo(session, { kind: 'prompt', messageId }, choice)
  expect(reads.mock.calls.length).toBeLessThanOrEqual(3)
  await applyUndo(session, { kind: 'undo', undoId }, choice)
  expect(whole()).toEqual(before)
  expect(itemsFrom(session, undoId)).toEqual([])
})

test("earlier prompts are the session's own and then the newest, and older sessions are not read", async () => {
  const { store, dataDir } = await fleetOf(130, 30)
  const [own] = store.recentPrompts(SHORT.id)
  const db = openDatabase(dataDir)
  db.exec("UPDATE sessions SET state = 'unreadable' WHERE id = 's1'")
  db.close()
  expect(store.recentPrompts(null).slice(2, 4)).toEqual([LONG.first, own])
  expect(store.recentPrompts(SHORT.id).indexOf(LONG.first)).toBe(3)
})

test('a window gets the facts and the calls that the whole log gives, also as it grows', async () => {
  const bench = await fleetOf(2, 300)
  const session = bench.fleet.get(LONG.id)
  const run = { status: 'passed', exitCode: 0, output: '', ms: 1 } as const
  const call = { replyId: 'r', model: 'sample', source: 'task' } as const
  for (const event of [
    { type: 'check-started', checkId: 'a', command: 'one' },
    { type: 'check-ended', checkId: 'a', ...run },
    { type: 'turn-started', ...call, frameId: 'f', input: 1 },
    { type: 'check-started', checkId: 'b', command: 'two' },
    { type: 'task-ended', outcome: 'cancelled' },
    { type: 'engine-ready', model: 'm', window: 8, windowSource: 'server', budget: 6, endpoint: true },
    { type: 'engine-ready', model: 'm', window: 8, windowSource: 'model', budget: 6 },
    { type: 'fresh-start' },
  ] satisfies SessionEvent[]) {
    session.log.record(event)
    const events = session.log.events()
    const { offered, lastCheck, usedEndpoint } = events.reduce(applyToFacts, NO_FACTS)
    expect(openingPush(session).facts).toMatchObject({ offered, lastCheck, usedEndpoint })
    expect(callsOf(session)).toEqual(events.reduce(applyToCalls, NO_CALLS).records)
  }
})

test('the pages of a log make the transcript that the whole does, whatever was rewound and undone', async () => {
  const bench = openScriptedFleet()
  const step = fc.tuple(
    fc.constantFrom('task', 'task', 'compact', 'rewind', 'edit', 'revert', 'undo'),
    fc.nat(9),
  )
  const withoutKeys = (items: Items) =>
    JSON.stringify(items, (name, value) => (name === 'key' ? undefined : value))
  let next = 0
  fc.assert(
    fc.property(
      fc.array(step, { maxLength: 25, size: 'max' }),
      fc.integer({ min: 1, max: 6 }),
      (steps, size) => {
        const id = () => `id${next++}`
        const frame = { id: id(), system: '', tools: [], createdAt: 0 }
        const session = bench.fleet.adopt(id(), [{ type: 'frame-started', frame }])
        const { log } = session
        const add = (message: object, carried?: true) =>
          log.record({
            type: 'message',
            message: { id: id(), text: id(), ...message } as Message,
            frameId: frame.id,
            parentId: null,
            carried,
          })
        const whole = () => log.events().reduce<Items>(applyToTranscript, [])
        for (const [action, pick] of steps) {
          const choose = (kind: string) =>
            whole()
              .filter((item) => item.kind === kind)
              .reverse()[pick % 3]?.key
          const [prompt, row] = [choose('prompt'), choose('rewind')]
          if (action === 'task' || action === 'compact') {
            const call = { id: id(), name: 'read', arguments: {} }
            add({ role: 'user', source: 'prompt' })
            add({ role: 'assistant', thought: 'Hm.', calls: [call] })
            if (action === 'compact') add({ role: 'assistant', thought: '', calls: [call] }, true)
            add({ role: 'tool', callId: call.id, name: 'read', status: 'ok' })
            log.record({ type: 'task-ended', outcome: 'cancelled' })
          } else if (action === 'revert')
            log.record({
              type: 'files-restored',
              undoId: id(),
              by: 'revert',
              changes: [],
              tell: false,
              since: 0,
            })
          else if (action === 'undo' && row)
            log.record({ type: 'rewind-undone', undoId: row, conversation: null })
          else if (action !== 'undo' && prompt)
            log.record({
              type: 'rewound',
              from: prompt,
              undoId: action === 'rewind' ? id() : undefined,
              ...PLACE,
            })
        }
        let items: Items = []
        for (let end: number | null = Number.MAX_SAFE_INTEGER; end !== null; ) {
          const page = earlierPage(session, end, size)
          items = [...page.items, ...items]
          end = page.earlier
        }
        expect(withoutKeys(items)).toBe(withoutKeys(whole()))
      },
    ),
    { numRuns: 60, seed: 1 },
  )
  await bench.dispose()
})
